// The elementwise operations. Each is a functor on a work type: the operands are converted to it,
// and the result from it, by `saturate`.
#pragma once

#include "rules/convert.hpp"

namespace cudev4j {

// What Java's Transform.Code numbers.
enum class Operation : uint8_t {
  kAdd,
  kSubtract,
  kAddRounded,
  kSubtractRounded,
  kAbsDiff,
  kMultiply,
  kDivide,
  kAddWeighted,
  kScale,
  kConvert,
  kCompare,
  kMin,
  kMax,
  kAnd,
  kOr,
  kXor,
  kNot,
  kCopy,
  kWidenHalf
};

struct Factors {
  double alpha;
  double beta;
  double gamma;
};

// A functor's base says which kernels it has: `Work<T>` is its work type where every operand has
// type T (void for no such kernel), and `kMixes<W>` whether it takes operands of any depths in W.
struct Binary {
  static constexpr int kInputs = 2;
  static constexpr bool kBitwise = false;
  template <class T>
  using Result = T;
  template <class T>
  using Work = T;
  template <class W>
  static constexpr bool kMixes = false;
};

struct Exact : Binary {
  template <class T>
  using Work = std::conditional_t<std::is_integral_v<T>, int32_t, T>;
  template <class W>
  static constexpr bool kMixes = true;
};

struct Scaled : Binary {
  template <class T>
  using Work = std::conditional_t<sizeof(T) <= 2 || std::is_same_v<T, float>, float, double>;
  template <class W>
  static constexpr bool kMixes = std::is_floating_point_v<W>;
};

// Sees each value as an unsigned integer of its size.
struct Bitwise : Binary {
  static constexpr bool kBitwise = true;
};

// The type in which W's arithmetic wraps around.
template <class W>
using Wrapping = std::conditional_t<std::is_integral_v<W>, uint32_t, W>;

struct Add : Exact {
  template <class W>
  CUDEV4J_RULE static W apply(W a, W b, const Factors& /*factors*/) {
    return static_cast<W>(static_cast<Wrapping<W>>(a) + static_cast<Wrapping<W>>(b));
  }
};

struct Subtract : Exact {
  template <class W>
  CUDEV4J_RULE static W apply(W a, W b, const Factors& /*factors*/) {
    return static_cast<W>(static_cast<Wrapping<W>>(a) - static_cast<Wrapping<W>>(b));
  }
};

// Rounds floats before it adds them to integers, as OpenCV does, but in double, so nothing wraps.
template <class Functor>
struct Rounded : Binary {
  template <class T>
  using Work = void;
  template <class W>
  static constexpr bool kMixes = std::is_same_v<W, double>;

  CUDEV4J_RULE static double apply(double a, double b, const Factors& factors) {
    return Functor::apply(rint(a), rint(b), factors);
  }
};

struct AbsDiff : Exact {
  // Its operands are alike, but for a scalar that does not fit an integer depth.
  template <class W>
  static constexpr bool kMixes = !std::is_same_v<W, float>;
  template <class W>
  CUDEV4J_RULE static W apply(W a, W b, const Factors& factors) {
    if constexpr (std::is_floating_point_v<W>) {
      return std::fabs(a - b);
    } else {
      return Subtract::apply(a > b ? a : b, a > b ? b : a, factors);
    }
  }
};

// Integer work takes no scale.
struct Multiply : Scaled {
  template <class T>
  using Work = std::conditional_t<sizeof(T) <= 2, float, T>;

  template <class W>
  CUDEV4J_RULE static W apply(W a, W b, const Factors& factors) {
    if constexpr (std::is_floating_point_v<W>) {
      return static_cast<W>(factors.alpha) * a * b;
    } else {
      return static_cast<W>(static_cast<Wrapping<W>>(a) * static_cast<Wrapping<W>>(b));
    }
  }
};

// If beta is not zero, a division by zero gives zero.
struct Divide : Scaled {
  template <class W>
  CUDEV4J_RULE static W apply(W a, W b, const Factors& factors) {
    const bool zero = (b == 0) & (static_cast<W>(factors.beta) != 0);
    const W quotient = a * static_cast<W>(factors.alpha) / (zero ? 1 : b);
    return zero ? 0 : quotient;
  }
};

struct AddWeighted : Scaled {
  template <class W>
  CUDEV4J_RULE static W apply(W a, W b, const Factors& factors) {
    return std::fma(a, static_cast<W>(factors.alpha),
                    std::fma(b, static_cast<W>(factors.beta), static_cast<W>(factors.gamma)));
  }
};

struct Scale : Scaled {
  static constexpr int kInputs = 1;

  template <class W>
  CUDEV4J_RULE static W apply(W a, W /*b*/, const Factors& factors) {
    return std::fma(a, static_cast<W>(factors.alpha), static_cast<W>(factors.beta));
  }
};

template <class Base>
struct Identity : Base {
  static constexpr int kInputs = 1;

  template <class W>
  CUDEV4J_RULE static W apply(W a, W /*b*/, const Factors& /*factors*/) {
    return a;
  }
};

struct Convert : Identity<Exact> {
  template <class T>
  using Work = void;
};

// From a half's bits to those of the same number as a float.
struct WidenHalf : Convert {
  template <class W>
  static constexpr bool kMixes = std::is_integral_v<W>;

  CUDEV4J_RULE static int32_t apply(int32_t a, int32_t /*b*/, const Factors& /*factors*/) {
    return bitCast<int32_t>(Half{static_cast<uint16_t>(a)}.value());
  }
};

// 255 where (a > b and alpha) or (a == b and beta), and 0 elsewhere; or the reverse if gamma. Each
// factor is 255 or 0.
struct Compare : Binary {
  template <class T>
  using Result = uint8_t;
  template <class W>
  static constexpr bool kMixes = std::is_same_v<W, double>;

  template <class W>
  CUDEV4J_RULE static uint8_t apply(W a, W b, const Factors& factors) {
    const uint8_t greater = a > b ? static_cast<uint8_t>(factors.alpha) : 0;
    const uint8_t equal = a == b ? static_cast<uint8_t>(factors.beta) : 0;
    return (greater | equal) ^ static_cast<uint8_t>(factors.gamma);
  }
};

// A number wins over NaN, and `b` wins a tie of zeros.
template <bool kGreatest>
struct Extreme : Binary {
  template <class W>
  CUDEV4J_RULE static W apply(W a, W b, const Factors& /*factors*/) {
    const W better = (kGreatest ? a > b : a < b) ? a : b;
    if constexpr (std::is_floating_point_v<W>) return std::isnan(b) ? a : better;
    return better;
  }
};

struct And : Bitwise {
  template <class W>
  CUDEV4J_RULE static W apply(W a, W b, const Factors& /*factors*/) {
    return a & b;
  }
};

struct Or : Bitwise {
  template <class W>
  CUDEV4J_RULE static W apply(W a, W b, const Factors& /*factors*/) {
    return a | b;
  }
};

struct Xor : Bitwise {
  template <class W>
  CUDEV4J_RULE static W apply(W a, W b, const Factors& /*factors*/) {
    return a ^ b;
  }
};

struct Not : Bitwise {
  static constexpr int kInputs = 1;

  template <class W>
  CUDEV4J_RULE static W apply(W a, W /*b*/, const Factors& /*factors*/) {
    return static_cast<W>(~a);
  }
};

template <class Visit>
auto withFunctor(Operation operation, Visit visit) {
  // clang-format off
  switch (operation) {
    case Operation::kAdd: return visit(Add{});
    case Operation::kSubtract: return visit(Subtract{});
    case Operation::kAddRounded: return visit(Rounded<Add>{});
    case Operation::kSubtractRounded: return visit(Rounded<Subtract>{});
    case Operation::kAbsDiff: return visit(AbsDiff{});
    case Operation::kMultiply: return visit(Multiply{});
    case Operation::kDivide: return visit(Divide{});
    case Operation::kAddWeighted: return visit(AddWeighted{});
    case Operation::kScale: return visit(Scale{});
    case Operation::kConvert: return visit(Convert{});
    case Operation::kCompare: return visit(Compare{});
    case Operation::kMin: return visit(Extreme<false>{});
    case Operation::kMax: return visit(Extreme<true>{});
    case Operation::kAnd: return visit(And{});
    case Operation::kOr: return visit(Or{});
    case Operation::kXor: return visit(Xor{});
    case Operation::kNot: return visit(Not{});
    case Operation::kWidenHalf: return visit(WidenHalf{});
    default: return visit(Identity<Bitwise>{});
  }
  // clang-format on
}

// One value of a kernel whose operands all have type T.
template <class Functor, class T>
CUDEV4J_RULE auto applyAlike(T a, T b, const Factors& factors) {
  using Work = typename Functor::template Work<T>;
  return saturate<typename Functor::template Result<T>>(
      Functor::apply(static_cast<Work>(a), static_cast<Work>(b), factors));
}

}  // namespace cudev4j
