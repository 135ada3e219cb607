package io.github.cudev4j.surf.dropin;

import io.github.cudev4j.Device;
import io.github.cudev4j.Interop;
import io.github.cudev4j.Matrix;
import io.github.cudev4j.Stream;
import io.github.cudev4j.dropin.Api;
import io.github.cudev4j.dropin.Call;
import io.github.cudev4j.surf.Features;
import io.github.cudev4j.surf.Keypoint;
import io.github.cudev4j.surf.Surf;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The calls of OpenCV's SURF. Each returns the keypoints.
 *
 * @param <M> the class of the API's arrays
 * @param api that API
 * @param parameters gives those that the drop-in has at the time
 */
public record Detecting<M>(Api<M> api, Supplier<Surf> parameters) {
  /** An empty image has no keypoints. */
  public List<Keypoint> detect(M image, @Nullable M mask) {
    return Call.run(
        api,
        OptionalLong.empty(),
        call -> {
          Matrix pixels = call.plane("image", image);
          return pixels.isEmpty() ? List.of() : find(call, pixels, mask, null, null);
        });
  }

  /** An empty image releases the descriptors, and leaves the keypoints. */
  public List<Keypoint> compute(M image, List<Keypoint> given, M descriptors) {
    return Call.run(
        api,
        OptionalLong.empty(),
        call -> {
          Matrix pixels = call.plane("image", image);
          call.plane("descriptors", descriptors);
          if (pixels.isEmpty()) {
            call.release(descriptors);
            return given;
          }
          return find(call, pixels, null, given, descriptors);
        });
  }

  /** Detects if no keypoints are given, and describes if there is an array for that. */
  public List<Keypoint> detectAndCompute(
      M image, @Nullable M mask, @Nullable List<Keypoint> given, @Nullable M descriptors) {
    return Call.run(
        api,
        OptionalLong.empty(),
        call -> {
          call.filled("image", image);
          return find(call, call.plane("image", image), mask, given, descriptors);
        });
  }

  /** Checks a call's list against its images. Masks may also be none at all. */
  public void requireOneEach(String name, long count, long images) {
    if (count != images && !(count == 0 && name.equals("masks"))) {
      throw api.failure(
          new IllegalArgumentException(
              name + " has " + count + " elements; expected " + images + ", one for each image"));
    }
  }

  private List<Keypoint> find(
      Call<M> call,
      Matrix image,
      @Nullable M mask,
      @Nullable List<Keypoint> given,
      @Nullable M descriptors) {
    Surf surf = parameters.get();
    Matrix selection =
        mask == null || call.optional("mask", mask) == null ? null : call.plane("mask", mask);
    Device gpu = call.gpu();
    Stream stream = call.stream();
    try (Features features =
        gpu == null || stream == null
            ? Features.on(Interop.lastingDevice(Surf.estimate(image)))
            : Features.on(gpu, stream)) {
      if (given != null) {
        features.setKeypoints(given);
        surf.compute(image, features);
      } else if (descriptors != null) {
        surf.detectAndDescribe(image, selection, features);
      } else {
        surf.detect(image, selection, features);
      }
      if (descriptors != null) {
        store(call, features.descriptors(), descriptors);
      }
      return features.keypoints();
    }
  }

  private void store(Call<M> call, Matrix rows, M descriptors) {
    if (rows.isEmpty()) {
      call.release(descriptors);
    } else {
      call.fill(descriptors, new int[] {rows.rows(), rows.cols()}, rows.type(), rows::copyTo);
    }
  }
}
