"""UNTRIED: Spack has not yet built this package. It is written for Spack 1.0 or later."""

from pathlib import Path

from spack.package import conflicts, depends_on, license, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage


class Gpugap(CMakePackage, CudaPackage):
    """Finds where and why a GPU job is slower than the CPU job, and what fixes it."""

    # docs/installing.md says how to make the tarball. It cannot hold its own checksum.
    url = (Path.cwd() / "gpugap-0.2.0.tar.gz").as_uri()
    manual_download = True

    license("BSD-3-Clause")

    version("0.2.0")

    variant("driver", default=True, description="Build the MPI driver, for gpugap run and doctor")
    variant("cudnn", default=True, when="+cuda", description="GPU convolutions with cuDNN")
    variant("onednn", default=True, when="+driver", description="CPU convolutions with oneDNN")
    variant("kokkos", default=False, when="+driver", description="Build the Kokkos back end")

    conflicts("+cuda", when="~driver", msg="the analysis-only build does not use CUDA")
    conflicts("%gcc@:11", msg="gpugap needs C++20")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.22:", type="build")

    depends_on("cli11@2:")
    depends_on("expat@2.1:")
    depends_on("fmt@9:")
    depends_on("hdf5@1.10:")
    depends_on("hdf5~mpi", when="~driver")
    depends_on("icu4c")
    depends_on("libarchive@3.3.3:")
    depends_on("nlohmann-json@3.9:")
    depends_on("sqlite@3.36:")
    depends_on("tomlplusplus@3")
    depends_on("zlib-api")

    depends_on("blas", when="+driver")
    depends_on("elfutils", when="+driver")
    depends_on("fftw@3.3: +openmp precision=float,double", when="+driver")
    depends_on("hwloc@2.1:", when="+driver")
    depends_on("lapack", when="+driver")
    depends_on("mpi@3:", when="+driver")

    depends_on("cuda@12:13", when="+cuda")
    depends_on("cudnn@9", when="+cudnn")
    depends_on("kokkos@3.4:4 +pic", when="+kokkos")
    depends_on("onednn@2:3 cpu_runtime=omp", when="+onednn")

    def cmake_args(self) -> list:
        arguments = [
            self.define(f"GPUGAP_{name.upper()}", self.spec.satisfies(f"+{name}"))
            for name in ("driver", "cuda", "onednn", "kokkos")
        ]
        arguments += [
            self.define("CMAKE_DISABLE_FIND_PACKAGE_CUDNN", not self.spec.satisfies("+cudnn")),
            self.define("CMAKE_DISABLE_FIND_PACKAGE_Elfutils", self.spec.satisfies("~driver")),
        ]
        if self.spec.satisfies("+driver"):
            arguments += [
                self.define("BLAS_LIBRARIES", self.spec["blas"].libs.joined(";")),
                self.define("LAPACK_LIBRARIES", self.spec["lapack"].libs.joined(";")),
            ]
        if self.spec.satisfies("+cuda") and not self.spec.satisfies("cuda_arch=none"):
            architectures = self.spec.variants["cuda_arch"].value
            arguments.append(self.define("CMAKE_CUDA_ARCHITECTURES", architectures))
        return arguments

    @property
    def sanity_check_is_file(self) -> list:
        """CMake leaves out an optional part that it does not find, where a variant must fail."""
        modules = [name for name in ("cuda", "cudnn", "kokkos") if self.spec.satisfies(f"+{name}")]
        return ["bin/gpugap", *(f"libexec/gpugap/libgpugap_{name}.so" for name in modules)]
