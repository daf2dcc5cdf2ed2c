// expect errors: none
// expect output: device 0, n 12, quiet 1, loud 0, core 0
// expect output: each lap took 2 ms, and all 6
// expect error output: samples-helpers.cu:29: cudaSetDevice(7): cudaErrorInvalidDevice
// expect exit status: 1
//@ args --n=12 -quiet
#include <helper_cuda.h>
#include <helper_functions.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

// Nothing calls it, so it may use what Dagscope lacks.
void stop(pthread_t thread) { pthread_cancel(thread), fork(); }

int main(int count, const char **arguments) {
  printf("device %d, n %d, quiet %d, loud %d, core %d\n", findCudaDevice(count, arguments),
         getCmdLineArgumentInt(count, arguments, "n"), checkCmdLineFlag(count, arguments, "quiet"),
         checkCmdLineFlag(count, arguments, "loud"), sched_getcpu());
  StopWatchInterface *watch;
  sdkCreateTimer(&watch);
  for (int lap = 0; lap < 3; lap++) {
    sdkStartTimer(&watch), usleep(2000), sdkStopTimer(&watch);
    usleep(5000);
  }
  printf("each lap took %.0f ms, and all %.0f\n", sdkGetAverageTimerValue(&watch), sdkGetTimerValue(&watch));
  sdkDeleteTimer(&watch);
  getLastCudaError("nothing is wrong yet");
  checkCudaErrors(cudaSetDevice(7));
}
