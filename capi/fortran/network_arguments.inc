    intent(in) :: weights
    contiguous :: weights
    target :: weights
    type(fk_network), intent(out) :: network
    integer, intent(in) :: heads(:)
    integer, intent(in), optional :: no_through(:)
    type(fk_context), intent(in), optional :: context
    include 'outcome_arguments.inc'
