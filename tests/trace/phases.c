// Spends its time in one way after another, and prints each one's seconds: phases [ROUNDS].
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*,
            const double*, const int*, const double*, const int*, const double*, double*,
            const int*);

enum { order = 200 };
static double a[order * order], b[order * order], c[order * order];
static const double phase_s = 0.03;
static volatile double sink;

static double now(void) { return omp_get_wtime(); }

// Called once, and so inlined.
static void serial(void) {
  for (const double end = now() + phase_s; now() < end;) {
    for (int i = 0; i < 10000; ++i) sink = exp(sin(i));
  }
}

__attribute__((noinline)) void threaded(void) {
  const double end = now() + phase_s;
#pragma omp parallel
  while (now() < end) {
    for (volatile int i = 0; i < 10000; ++i) {
    }
  }
  sink = 0;
}

// The other threads spin at the barrier.
__attribute__((noinline)) void lopsided(void) {
  const double end = now() + phase_s;
#pragma omp parallel
  while (omp_get_thread_num() == omp_get_num_threads() - 1 && now() < end) {
    for (volatile int i = 0; i < 10000; ++i) {
    }
  }
  sink = 0;
}

__attribute__((noinline)) void multiply(void) {
  const int n = order;
  const double one = 1;
  omp_set_num_threads(1);
  for (const double end = now() + phase_s; now() < end;)
    dgemm_("N", "N", &n, &n, &n, &one, a, &n, b, &n, &one, c, &n);
  omp_set_num_threads(2);
}

__attribute__((noinline)) void save(void) {
  FILE* file = fopen("saved", "w");
  for (int i = 0; i < 100; ++i) fwrite(a, 1, sizeof a, file);
  fclose(file);
  sink = 0;
}

__attribute__((noinline)) void nap(void) {
  usleep(1e6 * phase_s);
  sink = 0;
}

#define TIMED(i, phase) (seconds[i] -= now(), phase(), seconds[i] += now())

int main(int argc, char** argv) {
  double seconds[6] = {0};
  for (int round = argc > 1 ? atoi(argv[1]) : 12; round > 0; --round) {
    TIMED(0, serial);
    TIMED(1, threaded);
    TIMED(2, lopsided);
    TIMED(3, multiply);
    TIMED(4, save);
    TIMED(5, nap);
  }
  printf("serial %f\nthreaded %f\nlopsided %f\nmultiply %f\nsave %f\nnap %f\n", seconds[0],
         seconds[1], seconds[2], seconds[3], seconds[4], seconds[5]);
}
