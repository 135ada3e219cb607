// Runs a reduction: tiles on the threads, then a merge of their states in a fixed order.
#include "arena.hpp"
#include "cpu/loops.hpp"
#include "cpu/operations.hpp"
#include "cpu/tiles.hpp"
#include "custom.hpp"

namespace cudev4j::cpu {
namespace {

constexpr int kMostTiles = 256;  // that share an output

class Reducing {
 public:
  Reducing(const Stream& stream, const ReduceTask& task)
      : stream_(stream),
        task_(task),
        kernels_(task.custom == nullptr ? kernelsFor(task) : task.custom->cpu),
        channels_(task.a.channels),
        pixelBytes_(channels_ * bytesOf(task.a.depth)),
        workers_(workersFor(task.a.rowBytes() * task.a.rows * (task.b.data == nullptr ? 1 : 2))) {}

  void all() {
    const int rows = task_.isContinuous() ? 1 : task_.a.rows;
    const int64_t pixels = int64_t{task_.a.rows} * task_.a.cols;
    const Tiles tiles = Tiles::alongRows(
        rows, pixels / rows, std::max(kTileBytes / pixelBytes_, ceilDiv(pixels, kMostTiles)));
    const int64_t bytes = roundUp(pixelStateBytes(), kCacheLine);
    uint8_t* states = stream_.scratch(bytes * tiles.count());
    parallelFor(tiles.count(), workers_, [&](int64_t index, int /*worker*/) {
      const Tile tile = tiles[index];
      startPixel(states + index * bytes);
      for (int64_t y = tile.top; y < tile.bottom; ++y) {
        addRow(states + index * bytes, y, tile.left, tile.right, y * tiles.cols);
      }
    });
    finish(states, channels_, tiles.count(), bytes, 0, 0);
  }

  void toColumn() {
    const View& a = task_.a;
    if (a.cols > 1 && a.cols <= kShortRow && channels_ == 1 && task_.isContinuous())
      return shortRowsToColumn();
    // Only a few long rows are cut.
    const int64_t parts = a.rows >= kMostTiles ? 1 : ceilDiv(kMostTiles, a.rows);
    const Tiles tiles = Tiles::alongRows(
        a.rows, a.cols, std::max(kTileBytes / pixelBytes_, ceilDiv(int64_t{a.cols}, parts)));
    const bool cut = tiles.across() > 1;
    const int64_t bytes = roundUp(pixelStateBytes(), kCacheLine);
    uint8_t* states = stream_.scratch(bytes * (cut ? tiles.count() : workers_));
    parallelFor(tiles.count(), workers_, [&](int64_t index, int worker) {
      const Tile tile = tiles[index];
      uint8_t* own = states + (cut ? index : worker) * bytes;
      for (int64_t y = tile.top; y < tile.bottom; ++y) {
        startPixel(own);
        addRow(own, y, tile.left, tile.right, 0);
        if (!cut) finish(own, channels_, 1, 0, y, 0);
      }
    });
    for (int y = 0; cut && y < a.rows; ++y) {
      finish(states + y * tiles.across() * bytes, channels_, tiles.across(), bytes, y, 0);
    }
  }

  // The source has one input.
  void toRow() {
    const View& a = task_.a;
    // Only narrow matrices are cut down as well as across.
    const int64_t width = std::min(kStripValues / channels_, a.cols);
    const int64_t parts = ceilDiv(int64_t{kMostTiles / 8}, ceilDiv(int64_t{a.cols}, width));
    const int64_t fewestRows = std::max<int64_t>(kStripRows, kTileBytes / (width * pixelBytes_));
    const Tiles tiles{a.rows, a.cols, std::max(fewestRows, ceilDiv(int64_t{a.rows}, parts)), width};
    const bool cut = tiles.down() > 1;
    const int64_t bytes = roundUp(width * pixelStateBytes(), kCacheLine);
    uint8_t* states = stream_.scratch(bytes * (cut ? tiles.count() : workers_));
    const auto finishTile = [&](uint8_t* own, const Tile& tile) {
      finish(own, (tile.right - tile.left) * channels_, tiles.down(), tiles.across() * bytes, 0,
             tile.left * channels_);
    };
    parallelFor(tiles.count(), workers_, [&](int64_t index, int worker) {
      uint8_t* own = states + (cut ? index : worker) * bytes;
      addTile(own, tiles[index]);
      if (!cut) finishTile(own, tiles[index]);
    });
    for (int64_t i = 0; cut && i < tiles.across(); ++i) finishTile(states + i * bytes, tiles[i]);
  }

 private:
  static constexpr int kCacheLine = 64;
  static constexpr int kShortRow = 16;
  static constexpr int kBufferBytes = 16 << 10;
  static constexpr int kSpreadBytes = 16 * kStripValues;

  struct alignas(kCacheLine) Buffer {
    uint8_t bytes[kBufferBytes];
  };

  [[nodiscard]] int64_t pixelStateBytes() const {
    return int64_t{channels_} * kernels_.streams * kernels_.stateBytes;
  }

  void startPixel(uint8_t* states) const {
    kernels_.start(states, int64_t{channels_} * kernels_.streams);
  }

  void addRow(uint8_t* states, int64_t y, int64_t left, int64_t right, int64_t rowIndex) const {
    const int streams = task_.needsReference ? kernels_.streams : 1;
    const int valueBytes = bytesOf(task_.a.depth);
    const int chunk =
        channels_ == 1 ? kChunkValues : std::min(kChunkValues, kBufferBytes / pixelBytes_);
    Buffer planes[2];
    for (int64_t x = left; x < right; x += chunk) {
      const auto pixels = static_cast<int>(std::min<int64_t>(chunk, right - x));
      const auto planesOf = [&](const View& view, Buffer& buffer) -> const uint8_t* {
        if (channels_ == 1) return pixelAt(view, y, x);
        if (view.data != nullptr)
          separate(pixelAt(view, y, x), buffer.bytes, pixels, channels_, valueBytes);
        return buffer.bytes;
      };
      const uint8_t* a = planesOf(task_.a, planes[0]);
      const uint8_t* b = planesOf(task_.b, planes[1]);
      for (int64_t c = 0; c < channels_; ++c) {
        const int64_t plane = c * pixels * valueBytes;
        for (int stream = 0; stream < streams; ++stream) {
          kernels_.addSpan(states + (c * kernels_.streams + stream) * kernels_.stateBytes,
                           {a + plane, b + plane, pixelAt(task_.mask, y, x), pixels, rowIndex + x},
                           stream);
        }
      }
    }
  }

  // Turns blocks of rows on their side, so that each row has a lane.
  void shortRowsToColumn() {
    const View& a = task_.a;
    const int height = std::min(kBufferBytes / (a.cols * pixelBytes_), 512);
    const int64_t bytes = roundUp(height * pixelStateBytes(), kCacheLine);
    uint8_t* states = stream_.scratch(bytes * workers_);
    parallelFor(ceilDiv(a.rows, height), workers_, [&](int64_t block, int worker) {
      const int64_t top = block * height;
      const auto rows = static_cast<int>(std::min<int64_t>(height, a.rows - top));
      const bool masked = task_.mask.data != nullptr;
      Buffer values;
      Buffer mask;
      separate(a.row(top), values.bytes, rows, a.cols, pixelBytes_);
      if (masked) separate(task_.mask.row(top), mask.bytes, rows, a.cols, 1);
      uint8_t* own = states + worker * bytes;
      kernels_.start(own, rows);
      kernels_.addStrip(own, {{values.bytes, nullptr, masked ? mask.bytes : nullptr, rows, 0},
                              int64_t{rows} * pixelBytes_,
                              rows,
                              a.cols});
      for (int64_t y = 0; y < rows; ++y) finish(own + y * pixelStateBytes(), 1, 1, 0, top + y, 0);
    });
  }

  void addTile(uint8_t* states, const Tile& tile) const {
    kernels_.start(states, (tile.right - tile.left) * channels_);
    const auto pixels = static_cast<int>(tile.right - tile.left);
    const int count = pixels * channels_;
    const bool spreads = task_.mask.data != nullptr && channels_ > 1;
    const int64_t height = spreads ? std::min(kSpreadBytes / count, kStripRows) : kStripRows;
    uint8_t masks[kSpreadBytes];
    for (int64_t y = tile.top; y < tile.bottom; y += height) {
      const Span top{pixelAt(task_.a, y, tile.left), nullptr,
                     spreads ? masks : pixelAt(task_.mask, y, tile.left), count, y};
      const Strip strip{top, task_.a.step, spreads ? count : task_.mask.step,
                        static_cast<int>(std::min(height, tile.bottom - y))};
      for (int64_t row = 0; spreads && row < strip.rows; ++row) {
        spreadMask(pixelAt(task_.mask, y + row, tile.left), pixels, channels_, masks + row * count);
      }
      kernels_.addStrip(states, strip);
    }
  }

  // Merges `parts` arrays of states, `apart` bytes from one to the next, and writes the outputs.
  void finish(uint8_t* states, int64_t channels, int64_t parts, int64_t apart, int64_t group,
              int64_t firstChannel) const {
    const int streams = kernels_.streams;
    for (int64_t channel = 0; channel < channels; ++channel) {
      for (int stream = 0; stream < streams; ++stream, states += kernels_.stateBytes) {
        for (int64_t part = 1; part < parts; ++part) kernels_.merge(states, states + part * apart);
        task_.sink.store(group, firstChannel + channel, stream, streams, kernels_.fields,
                         [&](int field) { return kernels_.field(states, field); });
      }
    }
  }

  const Stream& stream_;
  const ReduceTask& task_;
  ReducerKernels kernels_;
  int channels_;
  int pixelBytes_;
  int workers_;
};

}  // namespace

void reduce(const Stream& stream, const ReduceTask& task) {
  Reducing reducing(stream, task);
  switch (task.axis) {
    case Axis::kAll:
      return reducing.all();
    case Axis::kToRow:
      return reducing.toRow();
    case Axis::kToColumn:
      return reducing.toColumn();
  }
}

}  // namespace cudev4j::cpu
