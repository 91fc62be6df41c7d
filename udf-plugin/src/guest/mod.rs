//! The plugin's end of the interface.

mod kernels;
mod logger;

use std::sync::OnceLock;

use udfkit_core::{Argument, Bound, Column, Result, SqlType};

use crate::abi::{BindRequest, Handle, Interface, Json, Log, Open, Owned, RawColumn, Status};
use crate::{Exports, Library};

static LIBRARY: OnceLock<Result<Library>> = OnceLock::new();

/// The entry points, of which only `open` is the exporting crate's own.
pub const fn interface(open: Open) -> Interface {
    use kernels::{
        close, drop_first, evaluate, finish, kernel, merge, process, reset, resize, size, state,
        update,
    };
    Interface {
        open,
        bind,
        kernel,
        evaluate,
        resize,
        update,
        merge,
        state,
        finish,
        reset,
        drop_first,
        size,
        process,
        close,
    }
}

/// The body of [`Interface::open`].
pub fn open(exports: &Exports, log: Log, manifest: &mut Json) -> Status {
    Status::of(|| {
        logger::forward_to(log);
        let library = LIBRARY.get_or_init(|| exports.library()).as_ref().map_err(Clone::clone)?;
        *manifest = Json::write(library.manifest())?;
        Ok(())
    })
}

/// What a `bound` handle holds.
struct CallSite {
    bound: Bound,
    argument_types: Vec<SqlType>,
}

extern "C" fn bind(
    request: Json,
    mut constants: Owned<RawColumn>,
    plan: &mut Json,
    handle: &mut Handle,
) -> Status {
    Status::of(move || {
        let request: BindRequest = request.read()?;
        logger::set_level(request.log_level);
        let library = LIBRARY
            .get()
            .and_then(|library| library.as_ref().ok())
            .ok_or("the plugin is not open")?;
        let function =
            library.functions().get(request.function).ok_or("the plugin has no such function")?;
        let arguments = request
            .arguments
            .into_iter()
            .zip(constants.iter_mut())
            .map(argument)
            .collect::<Result<Vec<_>>>()?;
        let bound = function.bind(&arguments, &request.context)?;
        *plan = Json::write(&bound.plan)?;
        *handle = Handle::new(CallSite {
            bound,
            argument_types: arguments.into_iter().map(|argument| argument.ty).collect(),
        });
        Ok(())
    })
}

fn argument(((ty, text), value): ((SqlType, String), &mut RawColumn)) -> Result<Argument> {
    let mut constant = None;
    if !value.is_absent() {
        value.move_into(constant.insert(Column::new(&ty)))?;
    }
    Ok(Argument { ty, constant, text })
}
