// Stands in for the CUDA samples' header of this name, unless the program has its own. Times are in milliseconds.
#pragma once

#if __has_include_next(<helper_timer.h>)
#include_next <helper_timer.h>
#else
#include <time.h>

class StopWatchInterface {
public:
  void start() { began_ = now(), is_running_ = true; }
  void stop() { total_ = getTime(), is_running_ = false, laps_++; }
  void reset() { total_ = 0, laps_ = 0, began_ = now(); }
  float getTime() const { return static_cast<float>(total_ + (is_running_ ? now() - began_ : 0)); }
  float getAverageTime() const { return laps_ > 0 ? static_cast<float>(total_ / laps_) : 0; }

private:
  static double now() {
    timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) * 1e-6;
  }

  double began_ = 0, total_ = 0;
  int laps_ = 0;
  bool is_running_ = false;
};

inline bool sdkCreateTimer(StopWatchInterface **watch) { return (*watch = new StopWatchInterface) != nullptr; }
inline bool sdkDeleteTimer(StopWatchInterface **watch) { return delete *watch, *watch = nullptr, true; }
inline bool sdkStartTimer(StopWatchInterface **watch) { return !*watch || ((*watch)->start(), true); }
inline bool sdkStopTimer(StopWatchInterface **watch) { return !*watch || ((*watch)->stop(), true); }
inline bool sdkResetTimer(StopWatchInterface **watch) { return !*watch || ((*watch)->reset(), true); }
inline float sdkGetTimerValue(StopWatchInterface **watch) { return *watch ? (*watch)->getTime() : 0; }
inline float sdkGetAverageTimerValue(StopWatchInterface **watch) { return *watch ? (*watch)->getAverageTime() : 0; }
#endif
