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
        kernels_(task.custom == nullptr
                     ? kernelsFor(task)
                     : ReduceKernels{{1, bytesOf(task.a.depth), nullptr}, task.custom->cpu}),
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

  // The source has one stream.
  void toRow() {
    const View& a = task_.a;
    // A tile is a few strips wide, so that it reads whole pages. Only narrow matrices are cut down.
    constexpr int kStripsPerTile = 8;
    const int64_t width = std::min(kStripValues / channels_ * kStripsPerTile, a.cols);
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

  struct alignas(kCacheLine) Buffer {
    uint8_t bytes[kChunkValues * sizeof(double)];
  };

  [[nodiscard]] int64_t pixelStateBytes() const {
    return int64_t{channels_} * kernels_.source.streams * kernels_.reducer.stateBytes;
  }

  void startPixel(uint8_t* states) const {
    kernels_.reducer.start(states, int64_t{channels_} * kernels_.source.streams);
  }

  void addRow(uint8_t* states, int64_t y, int64_t left, int64_t right, int64_t rowIndex) const {
    const SourceKernels& source = kernels_.source;
    const int streams = task_.needsReference ? source.streams : 1;
    const int chunk = kChunkValues / channels_;
    Buffer computed;
    Buffer planes;
    for (int64_t x = left; x < right; x += chunk) {
      const auto pixels = static_cast<int>(std::min<int64_t>(chunk, right - x));
      for (int stream = 0; stream < streams; ++stream) {
        const uint8_t* values = pixelAt(task_.a, y, x);
        if (source.compute != nullptr) {
          source.compute(stream, values, pixelAt(task_.b, y, x), computed.bytes,
                         pixels * channels_);
          values = computed.bytes;
        }
        if (channels_ > 1) {
          separate(values, planes.bytes, pixels, channels_, source.valueBytes);
          values = planes.bytes;
        }
        for (int64_t c = 0; c < channels_; ++c) {
          kernels_.reducer.addSpan(
              states + (c * source.streams + stream) * kernels_.reducer.stateBytes,
              {values + c * pixels * source.valueBytes, pixelAt(task_.mask, y, x), pixels,
               rowIndex + x});
        }
      }
    }
  }

  void addTile(uint8_t* states, const Tile& tile) const {
    kernels_.reducer.start(states, (tile.right - tile.left) * channels_);
    const int width = kStripValues / channels_;
    const bool buffered =
        kernels_.source.compute != nullptr || (task_.mask.data != nullptr && channels_ > 1);
    // Few enough rows at a time that the prefetcher follows them all.
    const int64_t widest = std::min<int64_t>(width, tile.right - tile.left) * channels_;
    const int64_t height = buffered ? std::min<int64_t>(kBufferedValues / widest, kStripRows)
                           : tile.right - tile.left > width ? 32
                                                            : kStripRows;
    for (int64_t y = tile.top; y < tile.bottom; y += height) {
      for (int64_t x = tile.left; x < tile.right; x += width) {
        addStrip(states + (x - tile.left) * pixelStateBytes(),
                 {y, std::min(y + height, tile.bottom), x, std::min(x + width, tile.right)});
      }
    }
  }

  void addStrip(uint8_t* states, const Tile& area) const {
    const auto pixels = static_cast<int>(area.right - area.left);
    const int count = pixels * channels_;
    Strip strip{{pixelAt(task_.a, area.top, area.left), pixelAt(task_.mask, area.top, area.left),
                 count, area.top},
                task_.a.step,
                task_.mask.step,
                static_cast<int>(area.bottom - area.top)};
    alignas(kCacheLine) uint8_t computed[kBufferedValues * sizeof(double)];
    uint8_t spread[kBufferedValues];
    if (kernels_.source.compute != nullptr) {
      strip.firstRow.values = computed;
      strip.step = int64_t{count} * kernels_.source.valueBytes;
      for (int64_t y = 0; y < strip.rows; ++y) {
        kernels_.source.compute(0, pixelAt(task_.a, area.top + y, area.left), nullptr,
                                computed + y * strip.step, count);
      }
    }
    if (task_.mask.data != nullptr && channels_ > 1) {
      strip.firstRow.mask = spread;
      strip.maskStep = count;
      for (int64_t y = 0; y < strip.rows; ++y) {
        spreadMask(pixelAt(task_.mask, area.top + y, area.left), pixels, channels_,
                   spread + y * count);
      }
    }
    kernels_.reducer.addStrip(states, strip);
  }

  // Merges `parts` arrays of states, `apart` bytes from one to the next, and writes the outputs.
  void finish(uint8_t* states, int64_t channels, int64_t parts, int64_t apart, int64_t group,
              int64_t firstChannel) const {
    const ReducerKernels& reducer = kernels_.reducer;
    const int streams = kernels_.source.streams;
    for (int64_t channel = 0; channel < channels; ++channel) {
      for (int stream = 0; stream < streams; ++stream, states += reducer.stateBytes) {
        for (int64_t part = 1; part < parts; ++part) reducer.merge(states, states + part * apart);
        task_.sink.store(group, firstChannel + channel, stream, streams, reducer.fields,
                         [&](int field) { return reducer.field(states, field); });
      }
    }
  }

  static constexpr int kBufferedValues = 8 * kStripValues;

  const Stream& stream_;
  const ReduceTask& task_;
  ReduceKernels kernels_;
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
