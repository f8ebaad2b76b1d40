  subroutine distances_i32(network, d, sources, targets, limit, along, sums, method, progress, ran_on, ran_by, stat, errmsg)
    integer(c_int32_t) :: d(:, :)
    integer, parameter :: ELEMENT = I32
    include 'distances_body.inc'
  end subroutine

  subroutine distances_f32(network, d, sources, targets, limit, along, sums, method, progress, ran_on, ran_by, stat, errmsg)
    real(c_float) :: d(:, :)
    integer, parameter :: ELEMENT = F32
    include 'distances_body.inc'
  end subroutine

  subroutine distances_f64(network, d, sources, targets, limit, along, sums, method, progress, ran_on, ran_by, stat, errmsg)
    real(c_double) :: d(:, :)
    integer, parameter :: ELEMENT = F64
    include 'distances_body.inc'
  end subroutine

  subroutine pairs_i32(network, d, sources, targets, limit, along, sums, method, progress, ran_on, ran_by, stat, errmsg)
    integer(c_int32_t) :: d(:)
    integer, parameter :: ELEMENT = I32
    include 'pairs_body.inc'
  end subroutine

  subroutine pairs_f32(network, d, sources, targets, limit, along, sums, method, progress, ran_on, ran_by, stat, errmsg)
    real(c_float) :: d(:)
    integer, parameter :: ELEMENT = F32
    include 'pairs_body.inc'
  end subroutine

  subroutine pairs_f64(network, d, sources, targets, limit, along, sums, method, progress, ran_on, ran_by, stat, errmsg)
    real(c_double) :: d(:)
    integer, parameter :: ELEMENT = F64
    include 'pairs_body.inc'
  end subroutine

  ! Has C fill d, whose shape is extents, and sums. Both are host arrays. A d of rank 1 is for pairs.
  subroutine fill(network, asked, d, extents, sums, error)
    type(fk_network), intent(in) :: network
    type(query), intent(in) :: asked
    type(c_array), intent(in) :: d
    integer(c_size_t), intent(in) :: extents(:)
    real(c_double), intent(inout), optional, target :: sums(..)
    type(c_error), intent(inout) :: error
    real(c_double), allocatable, target :: packed(:)
    type(c_array) :: stacked

    call require(d%element == network%element, 'd must have the type of the weights', error)
    call require(present(sums) .eqv. allocated(asked%along), 'along and sums must be given together', error)
    stacked = c_array(element=F64, rows=d%rows * asked%values, cols=d%cols)
    if (present(sums)) then
      call require(same_shape(shape(sums, c_size_t), [extents, asked%values]) .or. &
        same_shape(shape(sums, c_size_t), extents) .and. asked%values == 1, 'sums must have the shape of d for each value', error)
      if (error%status /= FK_OK) return
      if (is_contiguous(sums)) then
        stacked%data = start_of(sums)
      else
        allocate (packed(size(sums, kind=c_size_t)))
        stacked%data = start_of(packed)
      end if
    end if
    if (error%status /= FK_OK) return
    if (size(extents) == 1) then
      error%status = fk_network_pairs(network%context, network%handle, asked%c, d, stacked, error)
    else
      error%status = fk_network_distances(network%context, network%handle, asked%c, d, stacked, error)
    end if
    if (error%status == FK_OK .and. allocated(packed)) call unpack_reals(packed, sums)
  end subroutine

  ! d and sums are allocated anew if their type or shape differs.
  subroutine distances_on_device(network, d, sources, targets, limit, along, sums, method, progress, ran_on, ran_by, stat, errmsg)
    type(fk_device_array), intent(inout) :: d
    integer, intent(in), optional :: sources(:), targets(:)
    real(c_double), intent(in), optional :: limit, along(..)
    type(fk_device_array), intent(inout), optional :: sums
    include 'query_arguments.inc'
    type(c_query) :: reversed
    type(c_array) :: stacked

    call ask(asked, network, method, progress, error, sources, targets, limit, along)
    call require(present(sums) .eqv. present(along), 'along and sums must be given together', error)
    call make_like(d, network%context, network%element, [asked%rows, asked%cols], error)
    stacked = c_array(element=F64, memory=DEVICE_MEMORY, cols=asked%rows)
    if (present(sums) .and. error%status == FK_OK) then
      if (rank(along) == 1) call make_like(sums, network%context, F64, d%extents, error)
      if (rank(along) == 2) call make_like(sums, network%context, F64, [d%extents, asked%values], error)
      if (error%status == FK_OK) stacked = on_gpu(sums)
    end if
    reversed = asked%c
    reversed%sources = asked%c%targets
    reversed%targets = asked%c%sources
    reversed%transposed = 0
    if (error%status == FK_OK) then
      error%status = fk_network_distances(network%context, network%reversed, reversed, on_gpu(d), stacked, error)
    end if
    call finish_query(error, stat, errmsg, ran_on, ran_by, reversed=.true.)
  end subroutine

  ! Gives take the result of fk_distances in blocks of rows, in order, so that the whole need not fit
  ! in memory.
  subroutine fk_distance_rows(network, take, sources, targets, limit, along, method, progress, ran_on, ran_by, stat, errmsg)
    procedure(fk_take_rows) :: take
    integer, intent(in), optional :: sources(:), targets(:)
    real(c_double), intent(in), optional :: limit, along(..)
    include 'query_arguments.inc'
    type(taker), target :: taking

    call ask(asked, network, method, progress, error, sources, targets, limit, along)
    taking%take => take
    if (error%status == FK_OK) then
      error%status = fk_network_rows(network%context, network%handle, asked%c, c_funloc(give_rows), c_loc(taking), error)
    end if
    call finish_query(error, stat, errmsg, ran_on, ran_by)
  end subroutine

  ! The fk_take_rows that C calls: data is a taker.
  recursive integer(c_int32_t) function give_rows(rows, data) bind(c, name='')
    type(c_rows), intent(in) :: rows
    type(c_ptr), value :: data
    type(taker), pointer :: taking
    type(c_array), pointer :: c_sums(:)
    real(c_double), allocatable :: distances(:, :), sums(:, :, :)
    integer(c_size_t) :: value

    allocate (distances(rows%distances%rows, rows%distances%cols))
    allocate (sums(size(distances, 1), size(distances, 2), rows%sum_count))
    call read_matrix(rows%distances, distances)
    if (rows%sum_count > 0) call c_f_pointer(rows%sums, c_sums, [rows%sum_count])
    do value = 1, rows%sum_count
      call read_matrix(c_sums(value), sums(:, :, value))
    end do
    call c_f_pointer(data, taking)
    give_rows = merge(0, 1, taking%take(int(rows%first) + 1, distances, sums))
  end function

  ! Copies a row-major matrix of distances from C, whatever its type.
  subroutine read_matrix(from, to)
    type(c_array), intent(in) :: from
    real(c_double), intent(out) :: to(from%rows, from%cols)
    integer(c_int32_t), pointer :: integers(:, :)
    real(c_float), pointer :: singles(:, :)
    real(c_double), pointer :: doubles(:, :)

    select case (from%element)
    case (I32)
      call c_f_pointer(from%data, integers, [from%cols, from%rows])
      to = transpose(integers)
      where (to >= huge(integers)) to = fk_no_edge(0.0_c_double)
    case (F32)
      call c_f_pointer(from%data, singles, [from%cols, from%rows])
      to = transpose(singles)
    case (F64)
      call c_f_pointer(from%data, doubles, [from%cols, from%rows])
      to = transpose(doubles)
    end select
  end subroutine

