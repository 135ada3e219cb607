#include "cpu/threads.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

namespace cudev4j::cpu {
namespace {

int configuredThreads = 1;

struct Job {
  const std::function<void(int64_t, int)>& work;
  int64_t items;
  int workers;
  std::atomic<int64_t> next{0};
  int joined = 1;  // this and `helping` are guarded by the pool's mutex
  int helping = 0;

  void drain(int worker) {
    for (int64_t item = next++; item < items; item = next++) work(item, worker);
  }
};

class Pool {
 public:
  void run(Job& job) {
    std::unique_lock lock(mutex_);
    for (; helpers_ < job.workers - 1; ++helpers_) std::thread([this] { help(); }).detach();
    open_.push_back(&job);
    lock.unlock();
    for (int i = 1; i < job.workers; ++i) opened_.notify_one();
    job.drain(0);
    lock.lock();
    close(job);
    left_.wait(lock, [&] { return job.helping == 0; });
  }

 private:
  [[noreturn]] void help() {
    std::unique_lock lock(mutex_);
    for (;;) {
      opened_.wait(lock, [&] { return !open_.empty(); });
      Job& job = *open_.front();
      const int worker = job.joined++;
      if (job.joined == job.workers) close(job);
      ++job.helping;
      lock.unlock();
      job.drain(worker);
      lock.lock();
      if (--job.helping == 0) left_.notify_all();
    }
  }

  void close(Job& job) { open_.erase(std::remove(open_.begin(), open_.end(), &job), open_.end()); }

  std::mutex mutex_;
  std::condition_variable opened_;
  std::condition_variable left_;
  std::vector<Job*> open_;  // the jobs that want more workers
  int helpers_ = 0;
};

}  // namespace

void setThreadCount(int threads) { configuredThreads = threads; }

int threadCount() { return configuredThreads; }

void runOnWorkers(int64_t items, int workers, const std::function<void(int64_t, int)>& work) {
  Job job{work, items, static_cast<int>(std::min<int64_t>(workers, items))};
  static Pool& pool = *new Pool;  // never destroyed: its threads outlive static destructors
  pool.run(job);
}

}  // namespace cudev4j::cpu
