// Preloaded, it makes rank 1's third query of a stream fail.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>

int cudaStreamQuery(void* stream) {
  static int calls;
  static int (*real)(void*);
  if (++calls == 3 && atoi(getenv("OMPI_COMM_WORLD_RANK")) == 1) return 999;
  Dl_info caller;
  if (!real && dladdr(__builtin_return_address(0), &caller))
    real = (int (*)(void*))dlsym(dlopen(caller.dli_fname, RTLD_LAZY), "cudaStreamQuery");
  return real(stream);
}
