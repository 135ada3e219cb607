// What each library's side of the C boundary needs.
#pragma once

#include <new>
#include <type_traits>

#include "backend.hpp"
#include "cudev4j.h"

namespace cudev4j {

// Keeps the message for cudev4j_error, and returns the status.
cudev4j_result fail(cudev4j_result status, const char* message);

template <class Work>
cudev4j_result guarded(Work work) noexcept {
  try {
    if constexpr (std::is_void_v<decltype(work())>) {
      work();
      return 0;
    } else {
      return work();
    }
  } catch (const NeedsScratch& need) {
    return need.bytes;
  } catch (const OutOfMemory& error) {
    return fail(CUDEV4J_OUT_OF_MEMORY, error.what());
  } catch (const std::bad_alloc&) {
    return fail(CUDEV4J_OUT_OF_MEMORY, "out of host memory");
  } catch (const std::exception& error) {
    return fail(CUDEV4J_FAILED, error.what());
  }
}

template <class T>
T* at(int64_t address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr): Java holds a long
}

inline int64_t addressOf(const void* pointer) { return reinterpret_cast<int64_t>(pointer); }

inline View viewOf(const cudev4j_matrix* matrix) {
  return {at<uint8_t>(matrix->address),      matrix->step,
          static_cast<int>(matrix->rows),    static_cast<int>(matrix->cols),
          static_cast<Depth>(matrix->depth), static_cast<int>(matrix->channels)};
}

}  // namespace cudev4j
