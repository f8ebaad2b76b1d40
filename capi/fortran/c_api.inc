  ! The C API, as ferrokern.h declares it.

  integer(c_int32_t), parameter :: OVER_ALL = 0, OVER_EACH_ROW = 1, OVER_EACH_COLUMN = 2
  integer(c_int32_t), parameter :: DETAIL_BACKEND = 0, DETAIL_GRAPH = 1, DETAIL_ROW = 2, DETAIL_COLUMN = 3
  integer(c_int32_t), parameter :: HOST_TO_DEVICE = 0, DEVICE_TO_HOST = 1

  integer, parameter :: I8 = 1, I32 = 2, I64 = 3, F32 = 4, F64 = 5
  integer(c_size_t), parameter :: ELEMENT_BYTES(5) = [1, 4, 8, 4, 8], ZERO = 0, ONE = 1

  type, bind(c) :: c_error
    integer(c_int32_t) :: status = FK_OK, driver_code = 0
    character(kind=c_char) :: message(248) = c_null_char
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

    integer(c_int32_t) function c_mean(context, rows, cols, a, pitch, over, out, error) bind(c)
      import
      type(c_ptr), value :: context, a, out
      integer(c_size_t), value :: rows, cols, pitch
      integer(c_int32_t), value :: over
      type(c_error) :: error
    end function

    integer(c_int32_t) function c_cuda_mean(context, stream, rows, cols, a, pitch, over, out, error) bind(c)
      import
      type(c_ptr), value :: context, stream, a, out
      integer(c_size_t), value :: rows, cols, pitch
      integer(c_int32_t), value :: over
      type(c_error) :: error
    end function

    integer(c_int32_t) function c_solve(context, count, n, dist, predecessors, statuses, error) bind(c)
      import
      type(c_ptr), value :: context, dist, predecessors, statuses
      integer(c_size_t), value :: count, n
      type(c_error) :: error
    end function

    integer(c_int32_t) function c_cuda_solve(context, stream, count, n, dist, predecessors, statuses, error) bind(c)
      import
      type(c_ptr), value :: context, stream, dist, predecessors, statuses
      integer(c_size_t), value :: count, n
      type(c_error) :: error
    end function
  end interface

  procedure(c_add), bind(c) :: fk_add_u8, fk_add_i32, fk_add_i64, fk_add_f32, fk_add_f64
  procedure(c_cuda_add), bind(c) :: fk_cuda_add_u8, fk_cuda_add_i32, fk_cuda_add_i64, fk_cuda_add_f32, fk_cuda_add_f64
  procedure(c_mean), bind(c) :: fk_mean_i32, fk_mean_f32, fk_mean_f64
  procedure(c_cuda_mean), bind(c) :: fk_cuda_mean_i32, fk_cuda_mean_f32, fk_cuda_mean_f64
  procedure(c_solve), bind(c) :: fk_floyd_warshall_batch_i32, fk_floyd_warshall_batch_f32, fk_floyd_warshall_batch_f64
  procedure(c_cuda_solve), bind(c) :: fk_cuda_floyd_warshall_batch_i32, fk_cuda_floyd_warshall_batch_f32, &
    fk_cuda_floyd_warshall_batch_f64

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

