#include "sampler/code_owners.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "sampler/name_patterns.hpp"
#include "support/text.hpp"

namespace gpugap::sampler {
namespace {

struct Owner {
  Code code;
  std::string_view patterns;
};

// By a file's name up to its first dot or dash, after which wheels put a hash.
constexpr std::array known_libraries{
    Owner{Code::tracer, "libgpugap_trace"},
    Owner{Code::runtime,
          "libc libm libmvec libpthread librt libdl libstdc++ libc++* libgcc_s libgfortran "
          "libquadmath libatomic libimf libsvml libintlc libirng libifcore* libnvf libnvc "
          "libnvcpumath libpgmath libflang* libjemalloc libtcmalloc* libtbbmalloc* libasan libffi "
          "libdnnl "
          "libucm libucs "
          "ld [vdso]"},
    Owner{Code::interpreter, "python* libpython* _ctypes"},
    Owner{Code::threading, "libgomp libomp libiomp5 libnvomp libcraymp libtbb"},
    Owner{Code::profiler, "libcupti libnvperf*"},
    Owner{Code::compiler, "libnvrtc libnvJitLink libnvvm libllvmlite libtriton ptxas cicc"},
    Owner{Code::cuda,
          "libcuda libcudart libcufft* libcublas* libcusolver* libcusparse* libcudnn* libnccl"},
    Owner{Code::mpi, "libmpi libmpi_* libmpich* libmpifort libpmix libucp libuct* libfabric mca_*"},
    Owner{Code::fft, "libfftw3* *pocketfft* *duccfft* _pydfti"},
    Owner{Code::blas,
          "*openblas* libblas* libcblas liblapack* libblis* libflexiblas* libscalapack* libsci_* "
          "libarmpl* libnvpl_blas* libnvpl_lapack* libelpa* libmkl_*"},
    Owner{Code::io, "libhdf5* libnetcdf* libpnetcdf libadios*"}};

constexpr std::string_view on_descriptors =
    "read write pread* pwrite* readv writev read_nocancel write_nocancel fsync fdatasync "
    "ftruncate* lseek* sendfile* copy_file_range";

// Without their leading underscores.
constexpr std::array runtime_functions{
    Owner{Code::evaluator, "PyEval_EvalFrameDefault TAIL_CALL_*"},
    Owner{Code::yield, "sched_yield pthread_spin_lock"},
    Owner{Code::loader, "dlopen dlmopen dlclose"},
    Owner{Code::exit, "exit Py_FinalizeEx"},
    Owner{Code::io, on_descriptors},
    Owner{Code::io,
          "open open64 open64_2 openat* close stat stat64 lstat* fstat* unlink* rename* mkdir* "
          "readdir* getdents* msync sync fopen* fclose fread* fwrite* fflush fgets* fputs* getline "
          "getdelim fseek* fprintf* vfprintf* *_fscanf fscanf IO_fopen IO_fclose IO_fread "
          "IO_fwrite IO_fflush IO_fgets IO_fputs IO_fprintf gfortran_st_* gfortran_transfer_* "
          "for_write_seq* for_read_seq* for_open for_close std::basic_filebuf* "
          "std::ostream::* std::istream::* std::__ostream_insert"}};

constexpr std::array linked_in{
    Owner{Code::runtime,
          "PLT std::* gnu_cxx::* thrust::* cub::* start tMPI_Thread_start* tMPI_Init* tMPI_Start*"},
    Owner{Code::cuda,
          "cudart* libcudart_static* device_stub_* cudaLaunch* cudaMem* cudaMalloc* cudaFree* "
          "cudaStream* cudaEvent* cudaDevice* cudaGet* cudaSet* cudaGraph* cudaHost* cudaFunc* "
          "cudaPush* cudaPop* cudaPeek* cudaRegister* cudaUnregister*"},
    Owner{Code::yield, "blas_thread_server"},
    Owner{Code::mpi, "PMPI_* MPI_* tMPI_*"},
    Owner{Code::fft,
          "fftw_* fftwf_* dfftw_* sfftw_* Dfti* dfti_* mkl_dft_* pocketfft::* ducc0::detail_fft*"},
    Owner{Code::blas,
          "cblas_* mkl_blas_* mkl_lapack_* sgemm dgemm cgemm zgemm SGEMM DGEMM CGEMM ZGEMM "
          "at::native::mkldnn_matmul*"},
    Owner{Code::conv, "at::native::mkldnn_convolution*"}};

Code first_match(std::string_view name, std::span<const Owner> table, Code otherwise) {
  const auto found =
      std::ranges::find_if(table, [&](const Owner& row) { return matches(name, row.patterns); });
  return found == table.end() ? otherwise : found->code;
}

}  // namespace

Code code_of_library(std::string_view file_name) {
  if (file_name.starts_with("libnvidia-"))
    return matches(file_name, "*jit* *nvvm* *gpucomp*") ? Code::compiler : Code::cuda;
  if (file_name.starts_with("libopen-")) return Code::mpi;
  return first_match(file_name.substr(0, file_name.find_first_of(".-")), known_libraries,
                     Code::own);
}

Code code_of_function(std::string_view name, Code library) {
  name = without_underscores(name);
  if (library == Code::runtime || library == Code::interpreter)
    return first_match(name, runtime_functions, library);
  if (library != Code::own && library != Code::blas) return library;
  const Code code = first_match(name, linked_in, library);
  return library == Code::blas && code == Code::runtime ? library : code;
}

Code code_of_script(std::string_view file, std::string_view function) {
  if (function == "_find_and_load") return Code::importer;
  if (matches(file,
              "*/numba/core/compiler* */triton/compiler/* */torch/_inductor/compile* "
              "*/torch/_dynamo/convert_frame* */jax/_src/compiler* */cupy/cuda/compiler* "
              "*/jax/_src/interpreters/mlir* */triton/runtime/build*")) {
    return Code::compiler;
  }
  // Formatting and parsing are most of what such files cost.
  if (matches(file,
              "*/numpy/lib/*npyio* */pandas/io/parsers/* */pandas/io/formats/csvs* "
              "*/torch/serialization*"))
    return Code::io;
  const bool installed = matches(file,
                                 "*/site-packages/* */dist-packages/* */lib/python3* "
                                 "*/lib64/python3* <frozen*");
  // What is compiled from a string is mostly a library's, but for python -c.
  return installed || (file.starts_with('<') && function != "<module>" && contains(function, "__"))
             ? Code::script_library
             : Code::script;
}

bool takes_descriptor(std::string_view name) {
  return matches(without_underscores(name), on_descriptors);
}

}  // namespace gpugap::sampler
