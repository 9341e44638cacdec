/* A part of cholmod.h. */
/* NOLINTBEGIN(modernize-*, readability-identifier-naming) */

/* status: an error is negative, and a warning positive */
#define CHOLMOD_OK 0
#define CHOLMOD_NOT_POSDEF 1
#define CHOLMOD_DSMALL 2
#define CHOLMOD_NOT_INSTALLED (-1)
#define CHOLMOD_OUT_OF_MEMORY (-2)
#define CHOLMOD_TOO_LARGE (-3)
#define CHOLMOD_INVALID (-4)
#define CHOLMOD_GPU_PROBLEM (-5)

/* itype */
#define CHOLMOD_INT 0
#define CHOLMOD_LONG 2

/* xtype */
#define CHOLMOD_PATTERN 0
#define CHOLMOD_REAL 1
#define CHOLMOD_COMPLEX 2

/* dtype */
#define CHOLMOD_DOUBLE 0

/* supernodal */
#define CHOLMOD_SIMPLICIAL 0
#define CHOLMOD_AUTO 1
#define CHOLMOD_SUPERNODAL 2

/* ordering */
#define CHOLMOD_NATURAL 0
#define CHOLMOD_GIVEN 1
#define CHOLMOD_AMD 2
#define CHOLMOD_METIS 3
#define CHOLMOD_NESDIS 4
#define CHOLMOD_COLAMD 5
#define CHOLMOD_POSTORDERED 6
#define CHOLMOD_MAXMETHODS 9

/* The system that `solve` solves. Of those with L or D, only CHOLMOD_A includes the permutation. */
#define CHOLMOD_A 0
#define CHOLMOD_LDLt 1
#define CHOLMOD_LD 2
#define CHOLMOD_DLt 3
#define CHOLMOD_L 4
#define CHOLMOD_Lt 5
#define CHOLMOD_D 6
#define CHOLMOD_P 7
#define CHOLMOD_Pt 8

/* What `write_sparse` and `write_dense` found the matrix to be. */
#define CHOLMOD_MM_RECTANGULAR 1
#define CHOLMOD_MM_UNSYMMETRIC 2
#define CHOLMOD_MM_SYMMETRIC 3
#define CHOLMOD_MM_HERMITIAN 4
#define CHOLMOD_MM_SKEW_SYMMETRIC 5
#define CHOLMOD_MM_SYMMETRIC_POSDIAG 6
#define CHOLMOD_MM_HERMITIAN_POSDIAG 7

/* Other names for the counters of cholmod_common. */
#define CHOLMOD_CPU_SYRK_CALLS cholmod_cpu_syrk_calls
#define CHOLMOD_CPU_SYRK_TIME cholmod_cpu_syrk_time
#define CHOLMOD_CPU_GEMM_CALLS cholmod_cpu_gemm_calls
#define CHOLMOD_CPU_GEMM_TIME cholmod_cpu_gemm_time
#define CHOLMOD_CPU_POTRF_CALLS cholmod_cpu_potrf_calls
#define CHOLMOD_CPU_POTRF_TIME cholmod_cpu_potrf_time
#define CHOLMOD_CPU_TRSM_CALLS cholmod_cpu_trsm_calls
#define CHOLMOD_CPU_TRSM_TIME cholmod_cpu_trsm_time
#define CHOLMOD_GPU_SYRK_CALLS cholmod_gpu_syrk_calls
#define CHOLMOD_GPU_SYRK_TIME cholmod_gpu_syrk_time
#define CHOLMOD_GPU_GEMM_CALLS cholmod_gpu_gemm_calls
#define CHOLMOD_GPU_GEMM_TIME cholmod_gpu_gemm_time
#define CHOLMOD_GPU_POTRF_CALLS cholmod_gpu_potrf_calls
#define CHOLMOD_GPU_POTRF_TIME cholmod_gpu_potrf_time
#define CHOLMOD_GPU_TRSM_CALLS cholmod_gpu_trsm_calls
#define CHOLMOD_GPU_TRSM_TIME cholmod_gpu_trsm_time
#define CHOLMOD_ASSEMBLE_TIME cholmod_assemble_time
#define CHOLMOD_ASSEMBLE_TIME2 cholmod_assemble_time2

/* NOLINTEND(modernize-*, readability-identifier-naming) */
