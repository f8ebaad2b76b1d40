  subroutine add_i8(a, b, out, context, stat, errmsg, ran_on)
    integer(c_int8_t) :: a(..), b(..), out(..)
    integer, parameter :: ELEMENT = I8
    include 'add_body.inc'
  end subroutine

  subroutine add_i32(a, b, out, context, stat, errmsg, ran_on)
    integer(c_int32_t) :: a(..), b(..), out(..)
    integer, parameter :: ELEMENT = I32
    include 'add_body.inc'
  end subroutine

  subroutine add_i64(a, b, out, context, stat, errmsg, ran_on)
    integer(c_int64_t) :: a(..), b(..), out(..)
    integer, parameter :: ELEMENT = I64
    include 'add_body.inc'
  end subroutine

  subroutine add_f32(a, b, out, context, stat, errmsg, ran_on)
    real(c_float) :: a(..), b(..), out(..)
    integer, parameter :: ELEMENT = F32
    include 'add_body.inc'
  end subroutine

  subroutine add_f64(a, b, out, context, stat, errmsg, ran_on)
    real(c_double) :: a(..), b(..), out(..)
    integer, parameter :: ELEMENT = F64
    include 'add_body.inc'
  end subroutine

  subroutine add_at(element, context, n, a, b, out, error)
    integer, intent(in) :: element
    type(c_ptr), intent(in) :: context, a, b, out
    integer(c_size_t), intent(in) :: n
    type(c_error), intent(inout) :: error

    select case (element)
    case (I8); error%status = fk_add_u8(context, n, a, b, out, error)
    case (I32); error%status = fk_add_i32(context, n, a, b, out, error)
    case (I64); error%status = fk_add_i64(context, n, a, b, out, error)
    case (F32); error%status = fk_add_f32(context, n, a, b, out, error)
    case (F64); error%status = fk_add_f64(context, n, a, b, out, error)
    end select
  end subroutine

  ! Only enqueues. out is allocated anew if its type or shape differs from a's.
  subroutine add_on_device(a, b, out, stat, errmsg)
    type(fk_device_array), intent(in), target :: a, b
    type(fk_device_array), intent(inout), target :: out
    include 'outcome_arguments.inc'
    procedure(c_cuda_add), pointer :: c_function

    call require_uploaded(a, error)
    if (error%status == FK_OK) then
      call require(is_like(b, a%element, a%extents), 'a and b must have one type and shape', error)
      if (.not. is_like(out, a%element, a%extents)) call make_like(out, a%context, a%element, a%extents, error)
    end if
    if (error%status == FK_OK) then
      select case (a%element)
      case (I8); c_function => fk_cuda_add_u8
      case (I32); c_function => fk_cuda_add_i32
      case (I64); c_function => fk_cuda_add_i64
      case (F32); c_function => fk_cuda_add_f32
      case default; c_function => fk_cuda_add_f64
      end select
      error%status = c_function(a%context, c_null_ptr, product(a%extents), a%start, b%start, out%start, error)
    end if
    call finish(error, stat, errmsg)
  end subroutine

