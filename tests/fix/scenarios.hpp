#pragma once

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>
#include <vector>

// The programs here are written to break a fix. Each scenario holds when it runs bare too.

inline void expect(bool holds, int line = __builtin_LINE()) {
  if (holds) return;
  std::fprintf(stderr, "line %d does not hold\n", line);
  std::_Exit(1);
}

/// For the status of any of NVIDIA's libraries.
inline void check(int status, int line = __builtin_LINE()) {
  if (status != 0) std::fprintf(stderr, "status %d\n", status);
  expect(status == 0, line);
}

template <class Work>
void in_threads(int count, const Work& work) {
  std::vector<std::thread> threads;
  for (int i = 0; i < count; ++i) threads.emplace_back(work, i);
  for (std::thread& each : threads) each.join();
}

inline int run_scenario(int argc, char** argv, const std::map<std::string, void (*)()>& scenarios) {
  expect(argc == 2);
  scenarios.at(argv[1])();
  std::puts("done");
  return 0;
}

inline constexpr std::size_t megabyte = 1 << 20;
