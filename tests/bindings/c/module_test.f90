! What the module adds to yoke.h: Fortran's order, its array sections, and its checks of shapes.
program module_test
  use, intrinsic :: iso_fortran_env, only: int64, real32, real64
  use yoke
  implicit none
  type(yoke_context) :: context
  ! A = [4 0 1; 2 5 0; 0 3 6], by columns
  real(real64), parameter :: a(3, 3) = reshape([4, 2, 0, 0, 5, 3, 1, 0, 6], [3, 3])
  integer, parameter :: starts(4) = [1, 3, 5, 7], rows(6) = [1, 2, 2, 3, 1, 3]
  real(real64), parameter :: values(6) = [4, 2, 5, 3, 1, 6], x(3) = [1, -2, 3]

  call fails(yoke_context_create(context, device='abacus'), YOKE_ERROR_INPUT, 'abacus')
  call succeeds(yoke_context_create(context, device='cpu  ', threads=1))
  call solve_sparse_systems()
  call solve_a_symmetric_triangle()
  call solve_dense_systems()
  call invert_and_sample()
  call solve_a_batch()
  call eliminate_and_fit()
  call transpose_a_matrix_and_a_tensor()
  call transform_along_each_axis()
  call succeeds(yoke_release_memory(context))
  call yoke_destroy(context)
  call fails(yoke_release_memory(context), YOKE_ERROR_INPUT, 'context')

contains

  subroutine expect(condition, what)
    logical, intent(in) :: condition
    character(*), intent(in) :: what
    if (.not. condition) error stop 'FAILED: ' // what
  end subroutine

  subroutine succeeds(status)
    integer, intent(in) :: status
    call expect(status == YOKE_OK, yoke_last_error())
  end subroutine

  subroutine fails(status, code, words)
    integer, intent(in) :: status, code
    character(*), intent(in) :: words
    character(:), allocatable :: message
    message = yoke_last_error()
    call expect(status == code .and. index(message, words) > 0, words // ', and not: ' // message)
  end subroutine

  subroutine invert_and_sample()
    type(yoke_solver) :: solver
    real(real64) :: diagonal(2), entries(3), z(2, 2)
    call succeeds(yoke_factor(context, solver, [1, 3, 4], [1, 2, 2], [2.0_real64, 1.0_real64, 1.0_real64], &
                              YOKE_BY_ROWS, yoke_sparse_options(storage=YOKE_UPPER)))
    call succeeds(yoke_inverse_diagonal(solver, diagonal))
    call succeeds(yoke_selected_inverse(solver, entries))
    call expect(all(abs([diagonal, entries] - [1, 2, 1, -1, 2]) < 1e-14), 'the selected inverse')
    z = reshape([1, 0, 0, 1], [2, 2])
    call succeeds(yoke_sample(solver, z))
    call expect(all(abs([matmul(z, transpose(z))] - [1, -1, -1, 2]) < 1e-14), 'the covariance of a sample')
    call yoke_destroy(solver)
  end subroutine

  subroutine solve_a_batch()
    type(yoke_batch) :: batch
    real(real64) :: b(3, 2)
    call succeeds(yoke_factor(context, batch, starts, rows, reshape([values, 2 * values], [6, 2]), YOKE_BY_COLUMNS))
    b = spread(matmul(a, x), 2, 2)
    call succeeds(yoke_solve(batch, b))
    call expect(all(abs([b] - [x, x / 2]) < 1e-13), 'a column for each system')
    call succeeds(yoke_refactor(batch, reshape([values, 0 * values], [6, 2])))
    call succeeds(yoke_system_status(batch, 1))
    call fails(yoke_system_status(batch, 2), YOKE_ERROR_SINGULAR, 'singular')
    call yoke_destroy(batch)
  end subroutine

  subroutine eliminate_and_fit()
    type(yoke_schur) :: schur
    type(yoke_fit) :: fit
    real(real64) :: s(2, 2), b(3), g(2), y(2)
    call succeeds(yoke_factor(context, schur, starts, rows, 2 * values, YOKE_BY_COLUMNS, [3, 2], s))
    call succeeds(yoke_refactor(schur, starts, rows, values, s))
    call expect(all(abs([s] - [6.0, -0.5, 3.0, 5.0]) < 1e-14), 'the Schur complement')
    b = matmul(a, x)
    call succeeds(yoke_condense(schur, b, g))
    call succeeds(yoke_expand(schur, b, x(3:2:-1)))
    call expect(all(abs([g - matmul(s, x(3:2:-1)), b - x]) < 1e-13), 'the half solves')
    call yoke_destroy(schur)

    call succeeds(yoke_least_squares(context, starts(:3), rows, values, YOKE_BY_COLUMNS, x, y, fit))
    b = x - matmul(a(:, :2), y)
    call expect(all(abs([matmul(b, a(:, :2)), fit%residual_norm - norm2(b)]) < 1e-13), 'least squares')
  end subroutine

  subroutine solve_sparse_systems()
    type(yoke_solver) :: solver
    type(yoke_accuracy) :: accuracy
    type(yoke_determinant) :: determinant
    type(yoke_device) :: device
    real(real64) :: b(3), table(2, 3), block(5, 2)
    real(real32) :: single(3)
    integer :: method, used

    call succeeds(yoke_factor(context, solver, starts, rows, values, YOKE_BY_COLUMNS))
    b = matmul(a, x)
    accuracy%backward_error = 1
    call succeeds(yoke_solve(solver, b, accuracy=accuracy))
    call expect(all(abs(b - x) < 1e-14) .and. accuracy%backward_error < 1e-15, 'a vector')
    call succeeds(yoke_get_determinant(solver, determinant))
    call expect(abs(determinant%sign * exp(determinant%logarithm) - 126) < 1e-12, 'the determinant')
    call succeeds(yoke_get_method(solver, method))
    call succeeds(yoke_last_device(context, device))
    call expect(method == YOKE_METHOD_LU .and. device%id == 'cpu' .and. len(device%reason) > 0, 'the record')

    table = 7
    table(1, :) = matmul(x, a)
    call succeeds(yoke_solve(solver, table(1, :), op=YOKE_OP_TRANSPOSE))
    call expect(all(abs(table(1, :) - x) < 1e-14) .and. all(nint(table(2, :)) == 7), 'a row of a table')

    call succeeds(yoke_factor(context, solver, starts, rows, values, YOKE_BY_COLUMNS, &
                              yoke_sparse_options(precision=YOKE_PRECISION_MIXED)))
    b = matmul(a, x)
    call succeeds(yoke_solve(solver, b))
    call succeeds(yoke_get_precision(solver, used))
    call expect(all(abs(b - x) < 1e-12) .and. used == YOKE_PRECISION_MIXED, 'mixed precision')
    call succeeds(yoke_get_determinant(solver, determinant))
    call succeeds(yoke_get_precision(solver, used))
    call expect(used == YOKE_PRECISION_FULL, 'full precision for the determinant')

    call fails(yoke_factor(context, solver, starts, rows(:5), values, YOKE_BY_ROWS), YOKE_ERROR_INPUT, 'too short')
    call fails(yoke_factor(context, solver, starts, rows - 1, values, YOKE_BY_ROWS), YOKE_ERROR_INPUT, 'from 1 to 3')
    call fails(yoke_solve(solver, b(:2)), YOKE_ERROR_INPUT, '2 rows')
    call fails(yoke_solve(solver, b(1)), YOKE_ERROR_INPUT, 'a vector or a matrix')
    single = 1
    call fails(yoke_solve(solver, single), YOKE_ERROR_INPUT, 'float')

    call succeeds(yoke_refactor(solver, starts, rows, 2 * values))
    block = 7
    block(2:4, :) = 2 * matmul(a, spread(x, 2, 2))
    call succeeds(yoke_solve(solver, block(2:4, :)))
    call expect(all(abs(block(2:4, :) - spread(x, 2, 2)) < 1e-14) .and. all(nint(block(::4, :)) == 7), 'a block')

    call succeeds(yoke_factor(context, solver, int(starts, int64), int(rows, int64), real(values, real32), YOKE_BY_ROWS))
    call succeeds(yoke_refactor(solver, starts, rows, real(-values, real32)))
    single = real(-matmul(x, a), real32)
    call succeeds(yoke_solve(solver, single))
    call expect(all(abs(single - x) < 1e-5), 'single precision, by rows')
    call yoke_destroy(solver)
    call yoke_destroy(solver)
  end subroutine

  ! [2 i; -i -1]
  subroutine solve_a_symmetric_triangle()
    type(yoke_solver) :: solver
    type(yoke_inertia) :: inertia
    complex(real64), parameter :: upper(3) = [(2, 0), (0, 1), (-1, 0)]
    complex(real64) :: b(2)
    call succeeds(yoke_factor(context, solver, [1, 3, 4], [1, 2, 2], upper, YOKE_BY_ROWS, &
                              yoke_sparse_options(storage=YOKE_UPPER)))
    b = [(2, 2), (-2, -1)]
    call succeeds(yoke_solve(solver, b))
    call succeeds(yoke_get_inertia(solver, inertia))
    call expect(all(abs(b - [1, 2]) < 1e-14), 'a Hermitian triangle')
    call expect(all([inertia%positive, inertia%negative, inertia%zero] == [1, 1, 0]), 'the inertia')
    call yoke_destroy(solver)
  end subroutine

  subroutine solve_dense_systems()
    type(yoke_solver) :: solver
    complex(real32) :: z(3, 3), c(3)
    real(real64) :: factors(3, 3), b(3)
    integer(int64) :: pivots(3)
    z = cmplx(a, transpose(a)**2, real32)
    call succeeds(yoke_factor(context, solver, z + 1))
    call succeeds(yoke_refactor(solver, z))
    c = matmul(real(x, real32), conjg(z))
    call succeeds(yoke_solve(solver, c, YOKE_OP_ADJOINT))
    call expect(all(abs(c - x) < 1e-5), 'a dense adjoint')
    call fails(yoke_factor(context, solver, 0 * a), YOKE_ERROR_SINGULAR, 'singular')
    call yoke_destroy(solver)

    factors = a(3:1:-1, :)
    b = matmul(factors, x)
    call fails(yoke_lu_factor(context, factors, pivots(:2)), YOKE_ERROR_INPUT, 'each row')
    call fails(yoke_lu_factor(context, factors, pivots, yoke_dense_options(9)), YOKE_ERROR_INPUT, 'moduli')
    call succeeds(yoke_lu_factor(context, factors, pivots))
    call succeeds(yoke_lu_solve(context, factors, pivots, b))
    call expect(all(pivots == [3, 2, 3]) .and. all(abs(b - x) < 1e-14), 'LU in place')
  end subroutine

  subroutine transpose_a_matrix_and_a_tensor()
    integer :: new_starts(4), new_indices(4), coordinates(3, 3)
    complex(real64) :: z(4)
    real(real64) :: moved(3)
    ! The first two columns of i A.
    call succeeds(yoke_transpose(context, starts(:3), rows, (0, 1) * values, new_starts, new_indices, z, conjugate=.true.))
    call expect(all(new_starts == [1, 2, 4, 5]) .and. all(new_indices == [1, 1, 2, 2]) .and. &
                all(nint(aimag(z)) == -[4, 2, 5, 3]), 'the adjoint of a 3 x 2 matrix')
    call fails(yoke_transpose(context, starts, rows, (0, 1) * values, new_starts, new_indices, z), YOKE_ERROR_INPUT, 'too short')

    call succeeds(yoke_transpose(context, [2, 3, 4], reshape([1, 1, 2, 1, 3, 2, 4, 1, 2], [3, 3]), x, [3, 1, 2], &
                                 coordinates, moved))
    call expect(all([coordinates] == [1, 2, 4, 1, 2, 1, 3, 2, 1]) .and. all(nint(moved) == [-2, 3, 1]), 'a tensor')
  end subroutine

  function fourier_matrix(n)
    integer, intent(in) :: n
    complex(real64) :: fourier_matrix(n, n)
    integer :: j, k
    fourier_matrix = reshape([((exp(cmplx(0, -2 * acos(-1.0_real64) * j * k / n, real64)), j = 0, n - 1), k = 0, n - 1)], [n, n])
  end function

  subroutine transform_along_each_axis()
    type(yoke_fft_plan) :: plan
    real(real64) :: signal(6, 5), back(6, 5)
    complex(real64) :: whole(6, 5), half(4, 5), z(6, 5), other_half(6, 3)
    call random_number(signal)
    whole = matmul(fourier_matrix(6), matmul(signal, fourier_matrix(5)))

    call fails(yoke_fft(context, plan, signal, half), YOKE_ERROR_INPUT, 'not been created')
    call succeeds(yoke_fft_plan_create(plan, YOKE_FFT_REAL_FORWARD, shape(signal)))
    call fails(yoke_fft(context, plan, signal, other_half), YOKE_ERROR_INPUT, 'shape')
    call succeeds(yoke_fft(context, plan, signal, half))
    call expect(all(abs(half - whole(:4, :)) < 1e-12), 'the first axis is halved')
    call succeeds(yoke_fft_plan_create(plan, YOKE_FFT_REAL_INVERSE, shape(signal)))
    call succeeds(yoke_fft(context, plan, whole(:4, :), back))
    call expect(all(abs(back - signal) < 1e-12), 'the real inverse')
    call succeeds(yoke_fft_plan_create(plan, YOKE_FFT_REAL_FORWARD, shape(signal), axes=[2, 1]))
    call succeeds(yoke_fft(context, plan, signal, other_half))
    call expect(all(abs(other_half - whole(:, :3)) < 1e-12), 'the first of the given axes is halved')

    z = signal
    call succeeds(yoke_fft_plan_create(plan, YOKE_FFT_FORWARD, shape(z), axes=[2], norm=YOKE_NORM_FORWARD))
    call succeeds(yoke_fft(context, plan, z))
    call expect(all(abs(z - matmul(signal, fourier_matrix(5)) / 5) < 1e-12), 'a batch in place')
    call fails(yoke_fft_plan_create(plan, YOKE_FFT_FORWARD, shape(z), axes=[3]), YOKE_ERROR_INPUT, 'axis')
    call yoke_destroy(plan)
  end subroutine
end program
