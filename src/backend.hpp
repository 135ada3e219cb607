// What the C boundary asks of a back end.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>

#include "cudev4j.h"
#include "rules/reduce.hpp"
#include "rules/select_task.hpp"
#include "rules/transform.hpp"

namespace cudev4j {

struct OutOfMemory : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Thrown by an operation before it has done anything.
struct NeedsScratch : std::exception {
  explicit NeedsScratch(int64_t needed) : bytes(needed) {}
  int64_t bytes;
};

class Scratch {
 public:
  void lend(uint8_t* memory, int64_t bytes) {
    memory_ = memory;
    bytes_ = bytes;
  }

  // Memory for one operation, holding whatever the last one left there.
  [[nodiscard]] uint8_t* scratch(int64_t bytes) const {
    if (bytes > bytes_) throw NeedsScratch(bytes);
    return memory_;
  }

  [[nodiscard]] int64_t scratchBytes() const { return bytes_; }

 private:
  uint8_t* memory_ = nullptr;
  int64_t bytes_ = 0;
};

class Stream : public Scratch {
 public:
  virtual ~Stream() = default;
  virtual void synchronize() = 0;
  // For a GPU, as cudev4j.h describes.
  virtual void* share() { return nullptr; }
  virtual bool enter(void* /*handle*/) { return true; }
  virtual void leave() {}

  virtual void copy(const View& source, const View& target) = 0;
  virtual void transform(const TransformTask& task) = 0;
  virtual void reduce(const ReduceTask& task) = 0;
  virtual void match(const MatchTask& task) = 0;
  virtual void select(const SelectTask& task, Match* outputs) = 0;
  virtual void matchPairs(const PairsTask& task) = 0;
  virtual void normalize(const View& source, const View& target) = 0;

  // The bytes that a Prepared takes for all the rows of `train`, or 0 if none is of use.
  virtual int64_t preparedBytes(const View& /*train*/, Norm /*norm*/) { return 0; }
  // Adds the rows from `firstRow` on to those that it has.
  virtual void prepare(const View& /*train*/, Norm /*norm*/, const Prepared& /*prepared*/,
                       int /*firstRow*/) {}

  // Fills in this back end's part of `host`, and calls another library's operation.
  virtual void host(cudev4j_host& host, const std::function<void()>& operation) = 0;
};

class Device {
 public:
  virtual ~Device() = default;
  [[nodiscard]] virtual const std::string& name() const = 0;
  [[nodiscard]] virtual int64_t freeBytes() const { return 0; }
  virtual void* allocate(bool pinned, int64_t bytes) = 0;
  virtual void free(bool pinned, void* memory) = 0;
  virtual std::unique_ptr<Stream> createStream() = 0;
};

namespace cpu {
void configure(int threads, const std::string& simd);
std::unique_ptr<Device> open();
void reduceSpan(Reduction reduction, Depth depth, const uint8_t* a, const uint8_t* b, int count,
                double* fields);
}  // namespace cpu

namespace cuda {
int count();
int locate(const void* address);
std::unique_ptr<Device> open(int number);
}  // namespace cuda

}  // namespace cudev4j
