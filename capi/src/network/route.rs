//! One shortest path.

use super::handle::{fk_network, with_network};
use crate::array::{Array, check_pointer, write_if_wanted};
use crate::boundary::guard;
use crate::context::{fk_context, resolve};
use crate::descriptor::{Untyped, fk_array};
use crate::outcome::{Outcome, Result, fk_error};
use ferrokern::{Context, Network, Weight};

/// Finds a shortest path, by one search. `*length` becomes the number of its vertices, with both
/// ends, or 0 if there is no path. `*distance` becomes the sum of its weights, or INFINITY.
///
/// `vertices` gets those vertices, and `arcs` the numbers of the arcs between them. Both are FK_I32
/// in host memory, and room for as many as the network has vertices is always enough. `vertices`,
/// `arcs` and `distance` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fk_network_route(
    context: *const fk_context,
    network: *const fk_network,
    from: usize,
    to: usize,
    vertices: *const fk_array,
    arcs: *const fk_array,
    length: *mut usize,
    distance: *mut f64,
    error: *mut fk_error,
) -> i32 {
    // SAFETY: the header's contract, and each output is checked before it is written.
    unsafe {
        guard(error, || {
            let list = |name, array: *const fk_array| {
                (!array.is_null())
                    .then(|| Untyped::read(name, array)?.typed::<i32>()?.host_list())
                    .transpose()
            };
            let outputs = [list("vertices", vertices)?, list("arcs", arcs)?];
            if let [Some(vertices), Some(arcs)] = outputs {
                arcs.check_apart_from(&vertices)?;
            }
            check_pointer("length", length)?;
            let context = resolve(context)?;
            let (found, lists) = with_network!(network => route(context, network, from, to)?);

            let wanted =
                || outputs.iter().zip(&lists).filter_map(|(output, list)| Some(((*output)?, list)));
            wanted().try_for_each(|(output, list)| check_room(output, list.len()))?;
            write_if_wanted("distance", distance, found)?;
            length.write(lists[0].len());
            for (output, list) in wanted() {
                output
                    .slice_mut()
                    .iter_mut()
                    .zip(list)
                    .for_each(|(slot, &number)| *slot = number as i32);
            }
            Ok(())
        })
    }
}

/// The distance, and the vertices and arcs.
fn route<T: Weight + Into<f64>>(
    context: &Context,
    network: &Network<T>,
    from: usize,
    to: usize,
) -> Result<(f64, [Vec<u32>; 2])> {
    let vertex = |name, vertex: usize| match u32::try_from(vertex) {
        Ok(number) if vertex < network.vertices() => Ok(number),
        _ => Err(Outcome::invalid(format!(
            "{name} is {}, but the network has {} vertices, numbered from 0",
            vertex.cast_signed(),
            network.vertices()
        ))),
    };
    Ok(match context.route(network, vertex("from", from)?, vertex("to", to)?)? {
        Some(route) => (route.distance.into(), [route.vertices, route.arcs]),
        None => (f64::INFINITY, Default::default()),
    })
}

fn check_room(output: Array<i32>, needed: usize) -> Result<()> {
    let room = output.len();
    if room < needed {
        let message = format!("the path has {needed}, but there is room for {room}");
        return Err(Outcome::invalid(message).about(output.name));
    }
    Ok(())
}
