// Turns the core's call into a back-end call, and answers from its cudev4j_host what the shared
// headers ask of a library.
#include "boundary.hpp"

#include "cpu/simd.hpp"
#include "cpu/threads.hpp"
#include "cudev4j_surf.h"
#include "surf/backend.hpp"

namespace cudev4j {
namespace {

thread_local const cudev4j_host* host = nullptr;  // during a call

surf::Task taskOf(const double* numbers, const cudev4j_matrix* matrices) {
  static const surf::Weights weights;
  const auto whole = [&](int i) { return static_cast<int>(numbers[i]); };
  surf::Task task{static_cast<unsigned>(numbers[0]),
                  static_cast<float>(numbers[1]),
                  whole(2),
                  whole(3),
                  whole(4) != 0,
                  whole(5) != 0,
                  {whole(6), whole(7), whole(8)},
                  {},
                  {},
                  {},
                  {},
                  {},
                  {},
                  {},
                  {},
                  {},
                  {},
                  weights};
  for (View* view : {&task.image, &task.mask, &task.integral, &task.maskIntegral, &task.quads,
                     &task.candidates, &task.keypoints, &task.descriptors, &task.counts}) {
    *view = viewOf(matrices++);
  }
  for (int octave = 0; octave < task.octaves; ++octave) task.responses[octave] = viewOf(matrices++);
  return task;
}

cudev4j_result run(const cudev4j_host* given, const double* numbers,
                   const cudev4j_matrix* matrices) {
  host = given;
  return guarded([&] {
    Scratch scratch;
    scratch.lend(host->scratch, host->scratch_bytes);
    const surf::Task task = taskOf(numbers, matrices);
    host->multiprocessors == 0 ? surf::runOnCpu(scratch, task)
                               : surf::runOnGpu(*host, scratch, task);
  });
}

}  // namespace

cudev4j_result fail(cudev4j_result status, const char* message) {
  host->explain(message);
  return status;
}

size_t cpu::simdLevel() { return host->simd_level; }

int cpu::threadCount() { return host->threads; }

void cpu::runOnWorkers(int64_t items, int workers, const std::function<void(int64_t, int)>& work) {
  host->run_on_workers(items, workers, &work, [](const void* context, int64_t item, int worker) {
    (*static_cast<const std::function<void(int64_t, int)>*>(context))(item, worker);
  });
}

}  // namespace cudev4j

int64_t cudev4j_surf_operation() { return reinterpret_cast<int64_t>(&cudev4j::run); }
