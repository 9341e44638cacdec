# Everything that yoke needs, for a machine where you are not root. ./run takes from this list
# only what the machine lacks; `conda env create -f environment.yml` takes all of it.
name: yoke
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx=12  # the newest that every CUDA from 12.0 on accepts
  - binutils
  - cmake>=3.22
  - ninja
  - pkg-config
  - openblas
  - libhwloc>=2
  - libxml2-devel  # named by the pkg-config file of libhwloc, which does not bring it
  - libhwy>=1.0.3
  - fmt>=8
  - cli11>=2
  - nlohmann_json>=3.10
  - zlib
  - fast_float
  - libarchive>=3.4
  - icu
  - libsndfile
  - libamd
  - metis
  - ocl-icd
  - opencl-headers
  - clblast
  - yaml-cpp
  # Tests
  - gtest
  - gmock
  - rapidcheck
  - eigen
  - libcholmod
  # Comparisons
  - mumps-seq
  - fftw
  - graphblas>=7
  # The CUDA toolkit, which ./run adds where it finds a GPU but no toolkit. Version 12 covers
  # Volta to Blackwell and runs on drivers from 525 on; 13 drops Volta and needs 580.
  # - cuda-version=12
  # - cuda-nvcc-impl
  # - cuda-nvtx-dev
  # - cuda-nvml-dev
  # - cuda-nvrtc-dev
  # - libcublas-dev
  # - libcufft-dev
