  subroutine upload_i8(array, on_device, context, stat, errmsg)
    integer(c_int8_t) :: array(..)
    integer, parameter :: ELEMENT = I8
    include 'upload_body.inc'
  end subroutine

  subroutine upload_i32(array, on_device, context, stat, errmsg)
    integer(c_int32_t) :: array(..)
    integer, parameter :: ELEMENT = I32
    include 'upload_body.inc'
  end subroutine

  subroutine upload_i64(array, on_device, context, stat, errmsg)
    integer(c_int64_t) :: array(..)
    integer, parameter :: ELEMENT = I64
    include 'upload_body.inc'
  end subroutine

  subroutine upload_f32(array, on_device, context, stat, errmsg)
    real(c_float) :: array(..)
    integer, parameter :: ELEMENT = F32
    include 'upload_body.inc'
  end subroutine

  subroutine upload_f64(array, on_device, context, stat, errmsg)
    real(c_double) :: array(..)
    integer, parameter :: ELEMENT = F64
    include 'upload_body.inc'
  end subroutine

  subroutine download_i8(on_device, array, stat, errmsg)
    integer(c_int8_t) :: array(..)
    integer, parameter :: ELEMENT = I8
    include 'download_body.inc'
  end subroutine

  subroutine download_i32(on_device, array, stat, errmsg)
    integer(c_int32_t) :: array(..)
    integer, parameter :: ELEMENT = I32
    include 'download_body.inc'
  end subroutine

  subroutine download_i64(on_device, array, stat, errmsg)
    integer(c_int64_t) :: array(..)
    integer, parameter :: ELEMENT = I64
    include 'download_body.inc'
  end subroutine

  subroutine download_f32(on_device, array, stat, errmsg)
    real(c_float) :: array(..)
    integer, parameter :: ELEMENT = F32
    include 'download_body.inc'
  end subroutine

  subroutine download_f64(on_device, array, stat, errmsg)
    real(c_double) :: array(..)
    integer, parameter :: ELEMENT = F64
    include 'download_body.inc'
  end subroutine

  subroutine free_device_array(on_device)
    type(fk_device_array), intent(inout) :: on_device
    type(c_error) :: ignored

    ignored%status = fk_cuda_free(on_device%start, ignored)
    on_device%start = c_null_ptr
    on_device%element = 0
    if (allocated(on_device%extents)) deallocate (on_device%extents)
  end subroutine

  subroutine require_uploaded(on_device, error)
    type(fk_device_array), intent(in) :: on_device
    type(c_error), intent(inout) :: error

    call require(allocated(on_device%extents), 'the device array holds nothing: call fk_upload first', error)
  end subroutine

  subroutine require_weights(on_device, error)
    type(fk_device_array), intent(in) :: on_device
    type(c_error), intent(inout) :: error

    call require_uploaded(on_device, error)
    call require(any(on_device%element == [I32, F32, F64]), 'weights must be 32-bit integers or reals', error)
  end subroutine

  pure logical function is_like(on_device, element, extents)
    type(fk_device_array), intent(in) :: on_device
    integer, intent(in) :: element
    integer(c_size_t), intent(in) :: extents(:)

    is_like = on_device%element == element
    if (is_like) is_like = same_shape(on_device%extents, extents)
  end function

  ! Gives a device array a type and shape, and keeps its memory if it has them already.
  subroutine make_like(on_device, context, element, extents, error)
    type(fk_device_array), intent(inout) :: on_device
    type(c_ptr), value :: context
    integer, intent(in) :: element
    integer(c_size_t), intent(in) :: extents(:)
    type(c_error), intent(inout) :: error
    type(c_ptr) :: start

    if (error%status /= FK_OK) return
    if (is_like(on_device, element, extents) .and. bytes_between(on_device%context, context) == 0) return
    error%status = fk_cuda_malloc(context, product(extents) * ELEMENT_BYTES(element), start, error)
    if (error%status /= FK_OK) return
    call fk_free(on_device)
    on_device = fk_device_array(context, start, element, extents)
  end subroutine

  subroutine copy(direction, on_device, host, error)
    integer(c_int32_t), intent(in) :: direction
    type(fk_device_array), intent(in) :: on_device
    type(c_ptr), intent(in) :: host
    type(c_error), intent(inout) :: error
    logical :: up

    if (error%status /= FK_OK) return
    up = direction == HOST_TO_DEVICE
    error%status = fk_cuda_copy(on_device%context, c_null_ptr, direction, ONE, &
      product(on_device%extents) * ELEMENT_BYTES(on_device%element), &
      merge(host, on_device%start, up), ZERO, merge(on_device%start, host, up), ZERO, error)
  end subroutine
