#include "backends/gpu_module.hpp"
#include "driver_main/driver_main.hpp"

int main(int argc, char** argv) { return gpugap::driver_main(argc, argv, gpugap::cuda_module()); }
