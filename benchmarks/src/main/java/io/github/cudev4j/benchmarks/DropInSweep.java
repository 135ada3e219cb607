package io.github.cudev4j.benchmarks;

import static org.opencv.core.CvType.CV_32F;
import static org.opencv.core.CvType.CV_8U;
import static org.opencv.core.CvType.CV_8UC3;

import io.github.cudev4j.reference.Descriptors;
import io.github.cudev4j.reference.OpenCv;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bytedeco.opencv.opencv_core.DMatchVectorVector;
import org.bytedeco.opencv.opencv_core.GpuMat;
import org.bytedeco.opencv.opencv_core.Point;
import org.opencv.core.Core;
import org.opencv.core.CvType;
import org.opencv.core.Mat;
import org.opencv.core.MatOfDouble;
import org.opencv.core.Scalar;
import org.opencv.features2d.BFMatcher;

/**
 * Prints, as CSV, the time of each of {@code Core}'s and {@code opencv_core}'s operations beside
 * OpenCV's own, on host Mats from 1 x 3 to 8K: {@code DropInSweep [OPERATION_PATTERN]}. With the
 * pattern {@code cuda} it times {@code opencv_cudaarithm} on GpuMats instead.
 */
public final class DropInSweep {
  /** Rows, columns, and for a region how many columns lie to its left. */
  private static final int[][] SIZES = {
    {1, 3, 0}, {32, 32, 0}, {240, 320, 0}, {479, 641, 5}, {1080, 1920, 0}, {4320, 7680, 0}
  };

  /** A method's name, and a letter or a number for each argument. */
  private static final List<String> CALLS =
      List.of(
          "add a b out",
          "add a s out",
          "subtract a b out",
          "subtract a b out m -1",
          "multiply a b out",
          "divide a b out",
          "addWeighted a 0.3 b 0.6 1.0 out",
          "absdiff a b out",
          "min a b out",
          "max a b out",
          "compare a b out 1",
          "bitwise_and a b out",
          "bitwise_or a b out",
          "bitwise_xor a b out",
          "bitwise_not a out",
          "copyTo a out m",
          "reduce a out 0 0 5",
          "reduce a out 1 0 5",
          "reduce a out 1 2 -1",
          "reduceArgMin a out 1",
          "reduceArgMax a out 0",
          "norm a",
          "norm a b",
          "minMaxLoc a",
          "minMaxLoc a d d p p m",
          "sumElems a",
          "mean a",
          "mean a m",
          "meanStdDev a v v",
          "countNonZero a");

  /** Those that only the CUDA module has. */
  private static final List<String> CUDA_CALLS =
      List.of(
          "reduce a out 0 2",
          "reduce a out 1 2",
          "norm a 4",
          "calcNorm a out 4",
          "sum a",
          "calcSum a out",
          "minMaxLoc a d d p p",
          "findMinMax a out");

  private DropInSweep() {}

  private record Api(
      String name,
      Class<?> ours,
      Class<?> theirs,
      Function<Mat, Object> array,
      List<String> calls) {}

  /** Leaves out what OpenCV refuses, and what an API has no overload for. */
  public static void main(String[] arguments) throws IllegalAccessException {
    OpenCv.load();
    boolean onGpu = List.of(arguments).contains("cuda");
    List<Api> apis =
        onGpu
            ? List.of(
                new Api(
                    "cuda",
                    io.github.cudev4j.bytedeco.cuda.opencv_cudaarithm.class,
                    org.bytedeco.opencv.global.opencv_cudaarithm.class,
                    mat -> mat.empty() ? new GpuMat() : new GpuMat(Peers.mat(mat)),
                    Stream.concat(CALLS.stream(), CUDA_CALLS.stream()).toList()))
            : List.of(
                new Api(
                    "org.opencv",
                    io.github.cudev4j.opencv.Core.class,
                    Core.class,
                    mat -> mat,
                    CALLS),
                new Api(
                    "bytedeco",
                    io.github.cudev4j.bytedeco.opencv_core.class,
                    org.bytedeco.opencv.global.opencv_core.class,
                    Peers::mat,
                    CALLS));
    String pattern = arguments.length == 0 || onGpu ? ".*" : arguments[0];
    for (int warmUp = 0; warmUp < 2; warmUp++) {
      sweep(apis, pattern, SIZES[0], row -> {});
    }
    System.out.println("api,call,type,size,median_us,peer_us,holds");
    for (int[] size : SIZES) {
      sweep(apis, pattern, size, System.out::println);
    }
    if (!onGpu && "knnMatch".matches(pattern)) {
      for (int warmUp = 0; warmUp < 30; warmUp++) {
        sweepMatchers(SIZES[0], row -> {});
      }
      Arrays.stream(SIZES, 0, SIZES.length - 1)
          .forEach(size -> sweepMatchers(size, System.out::println));
    }
  }

  private static void sweep(List<Api> apis, String pattern, int[] size, Consumer<String> out)
      throws IllegalAccessException {
    for (int type : new int[] {CV_8U, CV_8UC3, CV_32F}) {
      Mat[] mats = {
        noise(size, type, 0), noise(size, type, 1), new Mat(), new Mat(), new MatOfDouble()
      };
      Core.compare(Noise.of(size[0], size[1], CV_8U, 2), new Scalar(127), mats[2], Core.CMP_GT);
      for (String call :
          apis.get(0).calls().stream().filter(call -> call.matches(pattern)).toList()) {
        for (Api api : apis) {
          time(api, call, mats, out);
        }
      }
      mats[3].release();
    }
  }

  private static Mat noise(int[] size, int type, int seed) {
    return Noise.of(size[0], size[2] + size[1], type, seed).colRange(size[2], size[2] + size[1]);
  }

  /** A size here is that of the pairs: so many SIFT queries by so many train rows. */
  private static void sweepMatchers(int[] size, Consumer<String> out) {
    Descriptors rows = Descriptors.sift(size[0], size[1]);
    String name = ",knnMatch,SIFT," + size[0] + "x" + size[1];
    List<BFMatcher> official = List.of(new io.github.cudev4j.opencv.BFMatcher(), new BFMatcher());
    out.accept(
        compare(
            "org.opencv" + name,
            official.stream()
                .<Runnable>map(matcher ->
                    () -> matcher.knnMatch(rows.query(), rows.train(), new ArrayList<>(), 2))
                .toList(),
            1));
    var query = Peers.mat(rows.query());
    var train = Peers.mat(rows.train());
    DMatchVectorVector matches = new DMatchVectorVector();
    var bytedeco =
        List.of(
            new io.github.cudev4j.bytedeco.BFMatcher(),
            new org.bytedeco.opencv.opencv_features2d.BFMatcher());
    out.accept(
        compare(
            "bytedeco" + name,
            bytedeco.stream()
                .<Runnable>map(matcher ->
                    () -> {
                      matches.clear();
                      matcher.knnMatch(query, train, matches, 2);
                    })
                .toList(),
            1));
    rows.query().release();
    rows.train().release();
  }

  private static void time(Api api, String call, Mat[] mats, Consumer<String> out)
      throws IllegalAccessException {
    String[] words = call.split(" ", -1);
    Object[] values = Arrays.stream(words).skip(1).map(word -> valueOf(word, api, mats)).toArray();
    List<Runnable> both = new ArrayList<>();
    for (Class<?> owner : List.of(api.ours(), api.theirs())) {
      for (Method method : owner.getDeclaredMethods()) {
        if (method.getName().equals(words[0]) && takes(method, values)) {
          both.add(
              repeated(
                  MethodHandles.insertArguments(
                      MethodHandles.publicLookup().unreflect(method), 0, values),
                  callsFor(api, mats[0])));
        }
      }
    }
    if (both.size() != 2 || isRefused(both.get(1))) {
      return;
    }
    String name =
        String.join(
            ",",
            api.name(),
            call,
            CvType.typeToString(mats[0].type()),
            mats[0].rows() + "x" + mats[0].cols());
    out.accept(compare(name, both, callsFor(api, mats[0])));
  }

  /**
   * Takes three turns each and the best of them. A miss gets up to thirty each, since the JIT
   * compiler and other work on the machine come and go. A GPU's times are steadier.
   */
  private static String compare(String name, List<Runnable> both, int calls) {
    double[] micros = {Double.MAX_VALUE, Double.MAX_VALUE};
    int mostTurns = name.startsWith("cuda") ? 10 : 60;
    for (int turn = 0;
        turn < 6 || (turn < mostTurns && (turn % 2 == 1 || !holds(micros)));
        turn++) {
      micros[turn % 2] =
          Math.min(micros[turn % 2], Stopwatch.medianNanos(both.get(turn % 2), 4) / 1000 / calls);
    }
    return String.format(Locale.ROOT, "%s,%.3f,%.3f,%s", name, micros[0], micros[1], holds(micros));
  }

  private static boolean holds(double[] micros) {
    return micros[0] <= Math.max(1.2 * micros[1], micros[1] + 0.2);
  }

  private static int callsFor(Api api, Mat mat) {
    return mat.total() < 10_000 && !api.name().equals("cuda") ? 50 : 1;
  }

  private static Runnable repeated(MethodHandle call, int times) {
    MethodHandle loop =
        MethodHandles.countedLoop(
            MethodHandles.constant(int.class, times),
            null,
            MethodHandles.dropArguments(MethodHandles.dropReturn(call), 0, int.class));
    return MethodHandleProxies.asInterfaceInstance(Runnable.class, loop);
  }

  private static boolean isRefused(Runnable call) {
    try {
      call.run();
      return false;
    } catch (RuntimeException e) {
      return true;
    }
  }

  private static boolean takes(Method method, Object[] values) {
    var types = MethodType.methodType(void.class, method.getParameterTypes()).wrap();
    return types.parameterCount() == values.length
        && IntStream.range(0, values.length)
            .allMatch(i -> types.parameterType(i).isInstance(values[i]));
  }

  private static Object valueOf(String word, Api api, Mat[] mats) {
    int mat = List.of("a", "b", "m", "out", "v").indexOf(word);
    if (mat >= 0) {
      return api.array().apply(mats[mat]);
    }
    return switch (word) {
      case "s" -> new Scalar(3, 4, 5);
      case "d" -> new double[1];
      case "p" -> new Point();
      default ->
          word.contains(".") ? (Object) Double.valueOf(word) : (Object) Integer.valueOf(word);
    };
  }
}
