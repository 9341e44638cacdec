// What a kernel source may use to serve both CUDA and OpenCL: the C that OpenCL 1.2 and CUDA
// share, and the names below. Launches have one dimension.
//
//   KERNEL(n) name(...)   a kernel for groups of n work-items; GROUP is the usual n
//   FUNCTION              marks any other function
//   GLOBAL, LOCAL         qualify a pointer to the device's memory, and to a group's
//   SHARED                declares a group's variable, at the top level of a kernel
//   CONSTANT              declares a table in constant memory, outside any function
//   IMAGE, texel()        a parameter that is an image, and its float4 at a pair of integers
//   item(), group(), groups(), global_item(), global_items()
//   sync_group()          a barrier that orders the group's accesses to both kinds of memory
//   real, Pack            float, or double if DOUBLE is defined; and the PACK of them in 16 bytes
//   uchar, ushort, uint, ulong, restrict, rotate(), popcount(), clz(), atomic_add() and its kin on
//   32-bit integers, as_float() and its kin, native_recip(): all as in OpenCL
//
// SHUFFLES is 1 where there are warps of 32 that exchange registers, and a kernel under
// `#if SHUFFLES` may use all of CUDA. Nothing else may assume that work-items run in step.

#ifdef __CUDACC__

#define SHUFFLES 1
#define KERNEL(items) extern "C" __global__ void __launch_bounds__(items)
#define FUNCTION static __device__ __forceinline__
#define GLOBAL
#define LOCAL
#define SHARED __shared__
#define CONSTANT __constant__ const
#define IMAGE cudaTextureObject_t
#define restrict __restrict__

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

#define item() ((int)threadIdx.x)
#define group() ((int)blockIdx.x)
#define groups() ((int)gridDim.x)
#define global_item() ((long)blockIdx.x * blockDim.x + threadIdx.x)
#define global_items() ((long)gridDim.x * blockDim.x)
#define sync_group() __syncthreads()
#define texel(image, x, y) tex2D<float4>(image, (float)(x), (float)(y))

#define rotate(word, bits) __funnelshift_l(word, word, bits)
#define popcount __popc
#define clz __clz
#define atomic_add atomicAdd
#define atomic_min atomicMin
#define atomic_max atomicMax
#define atomic_or atomicOr
#define atomic_xchg atomicExch
#define atomic_cmpxchg atomicCAS
#define as_float __uint_as_float
#define as_uint __float_as_uint
#define native_recip(x) __fdividef(1.0f, x)

#else

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define SHUFFLES 0
#define KERNEL(items) __kernel __attribute__((reqd_work_group_size(items, 1, 1))) void
#define FUNCTION static inline __attribute__((always_inline))
#define GLOBAL __global
#define LOCAL __local
#define SHARED __local
#define CONSTANT __constant
#define IMAGE __read_only image2d_t

#define item() ((int)get_local_id(0))
#define group() ((int)get_group_id(0))
#define groups() ((int)get_num_groups(0))
#define global_item() ((long)get_global_id(0))
#define global_items() ((long)get_global_size(0))
#define sync_group() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define texel(image, x, y) read_imagef(image, (int2)(x, y))

#endif

#ifdef DOUBLE
#define PACK 2
typedef double real;
typedef double2 PackedReals;
#else
#define PACK 4
typedef float real;
typedef float4 PackedReals;
#endif

typedef struct {
  real at[PACK];
} Pack;

// Pack k of an array that is aligned to 16 bytes, in one access.
FUNCTION Pack load_pack(GLOBAL const real* array, long k) {
  const PackedReals packed = ((GLOBAL const PackedReals*)array)[k];
#ifdef DOUBLE
  const Pack pack = {{packed.x, packed.y}};
#else
  const Pack pack = {{packed.x, packed.y, packed.z, packed.w}};
#endif
  return pack;
}

FUNCTION void store_pack(GLOBAL real* array, long k, Pack pack) {
  PackedReals packed;
  packed.x = pack.at[0];
  packed.y = pack.at[1];
#ifndef DOUBLE
  packed.z = pack.at[2];
  packed.w = pack.at[3];
#endif
  ((GLOBAL PackedReals*)array)[k] = packed;
}
