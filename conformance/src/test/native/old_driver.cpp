// Stands in for the NVIDIA driver of CUDA 12.4, as far as a newer runtime asks.
extern "C" int cuDriverGetVersion(int* version) {
  *version = 12040;
  return 0;
}
