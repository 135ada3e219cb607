// GPUs, their memory and their streams.
#include <cuda.h>

#include <utility>

#include "cuda/host_result.hpp"
#include "cuda/operations.cuh"
#include "cudev4j.h"

namespace cudev4j::cuda {
namespace {

constexpr int kOldestArchitecture = 75;

// The driver is loaded at run time, so that the library also loads where there is none.
template <class Function>
Function* driverFunction(const char* name) {
  void* function = nullptr;
  check(cudaGetDriverEntryPointByVersion(name, &function, CUDA_VERSION, cudaEnableDefault));
  if (function == nullptr) throw std::runtime_error(std::string("the driver lacks ") + name);
  return reinterpret_cast<Function*>(function);
}

// A GPU's primary context. Unlike cudaSetDevice, entering it leaves the thread as it was found,
// which matters to other users of CUDA in the process.
class Context {
 public:
  explicit Context(int number) {
    check(cudaInitDevice(number, 0, 0));
    require(driverFunction<decltype(cuDevicePrimaryCtxRetain)>("cuDevicePrimaryCtxRetain")(
        &context_, number));
  }

  template <class Work>
  void enter(Work work) const {
    require(push_(context_));
    const auto leave = [this](CUcontext left) { pop_(&left); };
    const std::unique_ptr<CUctx_st, decltype(leave)> scope(context_, leave);
    work();
  }

 private:
  // The driver and the runtime share their error numbers.
  static void require(CUresult status) { check(static_cast<cudaError_t>(status)); }

  CUcontext context_ = nullptr;
  decltype(&cuCtxPushCurrent) push_ =
      driverFunction<decltype(cuCtxPushCurrent)>("cuCtxPushCurrent");
  decltype(&cuCtxPopCurrent) pop_ = driverFunction<decltype(cuCtxPopCurrent)>("cuCtxPopCurrent");
};

class GpuStream final : public Stream {
 public:
  GpuStream(const Context& context, int multiprocessors, int architecture)
      : context_(context), launcher_{*this, nullptr, multiprocessors, architecture, {}, nullptr} {}

  // Apart from the constructor, so that the destructor undoes a half-finished start.
  void start() {
    context_.enter([&] {
      check(cudaStreamCreateWithFlags(&own_, cudaStreamNonBlocking));
      launcher_.stream = own_;
      check(cudaEventCreateWithFlags(&ended_, cudaEventDisableTiming));
      constexpr size_t kBytes = sizeof(uint64_t) + kTickets * sizeof(unsigned);
      check(cudaMalloc(&launcher_.flag.word, kBytes));
      check(cudaMemsetAsync(launcher_.flag.word, 0, kBytes, launcher_.stream));
      launcher_.tickets = reinterpret_cast<unsigned*>(launcher_.flag.word + 1);
      check(cudaStreamSynchronize(own_));
    });
  }

  ~GpuStream() override {
    try {
      context_.enter([&] {
        check(cudaFree(launcher_.flag.word));
        if (ended_ != nullptr) check(cudaEventDestroy(ended_));
        if (own_ != nullptr) check(cudaStreamDestroy(own_));
      });
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the context is lost, and
                                       // these with it
    }
  }

  // Once the handle is known, another library's work may follow our last result.
  void synchronize() override {
    if (std::exchange(lastResult_, {}).arrives() && !away_ && !shared_) return;
    context_.enter([&] {
      if (away_) check(cudaEventSynchronize(ended_));
      check(cudaStreamSynchronize(launcher_.stream));
    });
    away_ = false;
    busy_ = false;
  }

  void* share() override {
    shared_ = true;
    return own_;
  }

  // The stream's own has no work, as a queue is waited for before it changes hands.
  bool enter(void* handle) override {
    lastResult_ = {};
    busy_ = away_;
    if (away_) {
      context_.enter([&] {
        busy_ = cudaEventQuery(ended_) != cudaSuccess;
        if (busy_) check(cudaStreamWaitEvent(static_cast<cudaStream_t>(handle), ended_));
      });
    }
    launcher_.stream = static_cast<cudaStream_t>(handle);
    away_ = false;
    return !busy_;
  }

  void leave() override {
    cudaStream_t other = std::exchange(launcher_.stream, own_);
    away_ = busy_;
    if (away_) context_.enter([&] { check(cudaEventRecord(ended_, other)); });
  }

  void copy(const View& source, const View& target) override {
    queue([&](const Launcher& /*launcher*/) {
      const int64_t width = source.rowBytes();
      check(source.isContinuous() && target.isContinuous()
                ? cudaMemcpyAsync(target.data, source.data, width * source.rows, cudaMemcpyDefault,
                                  launcher_.stream)
                : cudaMemcpy2DAsync(target.data, target.step, source.data, source.step, width,
                                    source.rows, cudaMemcpyDefault, launcher_.stream));
    });
  }

  void transform(const TransformTask& task) override { queue(cuda::transform, task); }

  void reduce(const ReduceTask& task) override {
    const HostResult result = task.sink.field == Sink::kEveryField
                                  ? HostResult::expectIn(task.sink.target)
                                  : HostResult{};
    queue(cuda::reduce, task);
    lastResult_ = result;
  }

  void select(const SelectTask& task, Match* outputs) override {
    queue(cuda::select, task, outputs);
  }
  void match(const MatchTask& task) override { queue(cuda::match, task); }
  void matchPairs(const PairsTask& task) override { queue(cuda::matchPairs, task); }
  void normalize(const View& source, const View& target) override {
    queue(cuda::normalize, source, target);
  }

  int64_t preparedBytes(const View& train, Norm norm) override {
    return cuda::preparedBytes(launcher_, train, norm);
  }

  void prepare(const View& train, Norm norm, const Prepared& prepared, int firstRow) override {
    queue(cuda::prepare, train, norm, prepared, firstRow);
  }

  void host(cudev4j_host& host, const std::function<void()>& operation) override {
    host.cuda_stream = launcher_.stream;
    host.multiprocessors = launcher_.multiprocessors;
    host.architecture = launcher_.architecture;
    queue([&](const Launcher& /*launcher*/) { operation(); });
  }

 private:
  template <class Operation, class... Arguments>
  void queue(Operation operation, const Arguments&... arguments) {
    lastResult_ = {};
    busy_ = true;
    context_.enter([&] { operation(launcher_, arguments...); });
  }

  const Context& context_;
  Launcher launcher_;
  cudaStream_t own_ = nullptr;
  cudaEvent_t ended_ = nullptr;  // follows the last work that went to a caller's stream
  bool away_ = false;            // whether that is yet to be waited for
  bool busy_ = false;            // whether any work of ours may be unfinished
  bool shared_ = false;
  HostResult lastResult_;  // of the last operation queued, if it has one
};

// Compiled like every other kernel, so it tells which of the built architectures a GPU will run.
__global__ void probe() {}

class Gpu final : public Device {
 public:
  Gpu(int number, const cudaDeviceProp& properties)
      : context_(number), name_(properties.name), multiprocessors_(properties.multiProcessorCount) {
    context_.enter([&] {
      cudaFuncAttributes attributes{};
      check(cudaFuncGetAttributes(&attributes, probe));
      architecture_ = attributes.ptxVersion;
    });
  }

  [[nodiscard]] const std::string& name() const override { return name_; }

  [[nodiscard]] int64_t freeBytes() const override {
    size_t left = 0;
    size_t total = 0;
    context_.enter([&] { check(cudaMemGetInfo(&left, &total)); });
    return static_cast<int64_t>(left);
  }

  void* allocate(bool pinned, int64_t bytes) override {
    void* memory = nullptr;
    context_.enter([&] {
      check(pinned ? cudaHostAlloc(&memory, bytes, cudaHostAllocPortable)
                   : cudaMalloc(&memory, bytes));
    });
    return memory;
  }

  void free(bool pinned, void* memory) override {
    context_.enter([&] { check(pinned ? cudaFreeHost(memory) : cudaFree(memory)); });
  }

  std::unique_ptr<Stream> createStream() override {
    auto stream = std::make_unique<GpuStream>(context_, multiprocessors_, architecture_);
    stream->start();
    return stream;
  }

 private:
  Context context_;
  std::string name_;
  int multiprocessors_;
  int architecture_ = 0;
};

}  // namespace

int count() {
  int gpus = 0;
  const cudaError_t status = cudaGetDeviceCount(&gpus);
  if (status == cudaErrorInsufficientDriver) {
    int version = 0;
    cudaDriverGetVersion(&version);
    if (version == 0) throw std::runtime_error("no NVIDIA driver is installed");
    throw std::runtime_error("the NVIDIA driver is for CUDA " + std::to_string(version / 1000) +
                             "." + std::to_string(version % 1000 / 10) +
                             ", and CUDA 13 (driver 580 or later) is needed");
  }
  check(status);
  return gpus;
}

int locate(const void* address) {
  // Unlike the runtime's function, the driver's starts no GPU.
  static auto* const ask =
      driverFunction<decltype(cuPointerGetAttributes)>("cuPointerGetAttributes");
  CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                 CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  unsigned type = 0;
  int number = 0;
  void* answers[] = {&type, &number};
  check(static_cast<cudaError_t>(ask(2, asked, answers, reinterpret_cast<CUdeviceptr>(address))));
  if (type == 0) return CUDEV4J_PAGEABLE;
  return type == CU_MEMORYTYPE_HOST ? CUDEV4J_PINNED : CUDEV4J_ON_FIRST_GPU + number;
}

std::unique_ptr<Device> open(int number) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, number));
  if (properties.major * 10 + properties.minor < kOldestArchitecture) {
    throw std::runtime_error(std::string(properties.name) +
                             " is older than Turing (compute capability 7.5)");
  }
  return std::make_unique<Gpu>(number, properties);
}

}  // namespace cudev4j::cuda
