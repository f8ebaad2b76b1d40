  ! The C API, as ferrokern.h declares it.

  integer(c_int32_t), parameter :: OVER_ALL = 0, OVER_EACH_ROW = 1, OVER_EACH_COLUMN = 2
  integer(c_int32_t), parameter :: DETAIL_BACKEND = 0, DETAIL_GRAPH = 1, DETAIL_ROW = 2, DETAIL_COLUMN = 3, DETAIL_METHOD = 4
  integer(c_int32_t), parameter :: HOST_TO_DEVICE = 0, DEVICE_TO_HOST = 1

  integer(c_int32_t), parameter :: HOST_MEMORY = 0, DEVICE_MEMORY = 1
  integer(c_size_t), parameter :: DEFAULT_DEVICE = -1

  integer, parameter :: I8 = 1, I32 = 3, I64 = 4, F32 = 5, F64 = 6
  integer(c_size_t), parameter :: ELEMENT_BYTES(6) = [1, 2, 4, 8, 4, 8], ZERO = 0, ONE = 1

  type, bind(c) :: c_error
    integer(c_int32_t) :: status = FK_OK, driver_code = 0
    character(kind=c_char) :: message(248) = c_null_char
  end type

  type, bind(c) :: c_array
    type(c_ptr) :: data = c_null_ptr
    integer(c_int32_t) :: element = 0, memory = HOST_MEMORY
    integer(c_size_t) :: rows = 0, cols = 0, pitch_bytes = 0
  end type

  type, bind(c) :: c_mean_options
    integer(c_size_t) :: size = 0
    type(c_ptr) :: stream = c_null_ptr
    type(c_array) :: weights, counted
    integer(c_int64_t) :: finite_only = 0
  end type

  ! The arguments of c_mean that say what is averaged.
  type :: mean_call
    type(c_array) :: a
    integer(c_int32_t) :: over = OVER_ALL
    type(c_mean_options) :: options
  end type

  type, bind(c) :: c_solve_options
    integer(c_size_t) :: size = 0
    type(c_ptr) :: stream = c_null_ptr
    type(c_funptr) :: progress = c_null_funptr
    type(c_ptr) :: progress_data = c_null_ptr
    type(c_array) :: predecessors, statuses
  end type

  abstract interface
    integer(c_int32_t) function c_add(context, n, a, b, out, error) bind(c)
      import
      type(c_ptr), value :: context, a, b, out
      integer(c_size_t), value :: n
      type(c_error) :: error
    end function

    integer(c_int32_t) function c_cuda_add(context, stream, n, a, b, out, error) bind(c)
      import
      type(c_ptr), value :: context, stream, a, b, out
      integer(c_size_t), value :: n
      type(c_error) :: error
    end function
  end interface

  procedure(c_add), bind(c) :: fk_add_u8, fk_add_i32, fk_add_i64, fk_add_f32, fk_add_f64
  procedure(c_cuda_add), bind(c) :: fk_cuda_add_u8, fk_cuda_add_i32, fk_cuda_add_i64, fk_cuda_add_f32, fk_cuda_add_f64

  interface
    pure integer(c_int64_t) function fk_detail(error, kind) bind(c)
      import
      type(c_error), intent(in) :: error
      integer(c_int32_t), value :: kind
    end function

    integer(c_int32_t) function fk_context_create(backend, device, threads, out, error) bind(c)
      import
      integer(c_int32_t), value :: backend
      integer(c_size_t), value :: device, threads
      type(c_ptr) :: out
      type(c_error) :: error
    end function

    integer(c_int32_t) function c_context_settings(context, backend, device, threads, error) &
        bind(c, name='fk_context_settings')
      import
      type(c_ptr), value :: context
      integer(c_int32_t) :: backend
      integer(c_size_t) :: device, threads
      type(c_error) :: error
    end function

    integer(c_size_t) function c_gpu_count() bind(c, name='fk_gpu_count')
      import
    end function

    integer(c_int32_t) function c_mean(context, a, over, out, options, error) bind(c, name='fk_mean')
      import
      type(c_ptr), value :: context
      type(c_array), intent(in) :: a, out
      integer(c_int32_t), value :: over
      type(c_mean_options), intent(in) :: options
      type(c_error) :: error
    end function

    integer(c_int32_t) function c_minplus(context, a, b, c, options, error) bind(c, name='fk_minplus')
      import
      type(c_ptr), value :: context, options
      type(c_array), intent(in) :: a, b, c
      type(c_error) :: error
    end function

    integer(c_int32_t) function c_solve(context, dist, options, error) bind(c, name='fk_floyd_warshall')
      import
      type(c_ptr), value :: context
      type(c_array), intent(in) :: dist
      type(c_solve_options), intent(in) :: options
      type(c_error) :: error
    end function

    subroutine fk_context_destroy(context) bind(c)
      import
      type(c_ptr), value :: context
    end subroutine

    integer(c_int32_t) function fk_cuda_malloc(context, bytes, out, error) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_size_t), value :: bytes
      type(c_ptr) :: out
      type(c_error) :: error
    end function

    integer(c_int32_t) function fk_cuda_free(start, error) bind(c)
      import
      type(c_ptr), value :: start
      type(c_error) :: error
    end function

    integer(c_int32_t) function fk_cuda_copy(context, stream, direction, rows, row_bytes, &
        from, from_pitch, to, to_pitch, error) bind(c)
      import
      type(c_ptr), value :: context, stream, from, to
      integer(c_int32_t), value :: direction
      integer(c_size_t), value :: rows, row_bytes, from_pitch, to_pitch
      type(c_error) :: error
    end function
  end interface

