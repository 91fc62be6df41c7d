//! Runs functions on batches of columns: the native half of the shim's `runtime.batch` package.
//!
//! Rust owns all the memory. Java writes its rows into an input's blocks, which become Arrow arrays
//! without a copy, and reads each result where it lies.

mod groups;
mod input;
mod keys;
mod layout;
#[allow(unsafe_code)]
mod natives;
mod reply;
mod scalar;
mod table;

use arrow_array::ArrayRef;
use udfkit_core::{Context, Error, ErrorKind, Result};
use udfkit_host::{CallSite, Datum};

use self::groups::Grouping;
use self::input::Input;
use self::layout::Layout;
pub use self::natives::register;
use self::reply::Reply;
use self::scalar::Scalar;
use self::table::Table;
use crate::call::CallSpec;
use crate::jni::registry;
use crate::wire::Reader;

/// What `Batch.java` asks, in its order. A request comes with a slot, a number and some bytes of
/// details. Its answer is a number, or the address of a [`Reply`].
#[derive(Clone, Copy)]
enum Request {
    /// The details are a layout. Answers the new slot, as each `Add` of a slot does.
    AddInput,
    /// The number is a size, and the details name a block. Answers its address.
    Block,
    /// The number is how many texts were written. They are a dictionary, and the rows are codes.
    UseCodes,
    /// Drops every array. Answers whether any block has moved.
    Clear,
    /// The details are the result's layout, and a call.
    AddScalar,
    /// The number is the rows, and the details are the arguments.
    Evaluate,
    /// The number is a row that failed. Replies with its message.
    Failure,
    /// As `AddScalar`. The number is 1 for OUTER.
    AddTable,
    /// As `Evaluate`.
    StartRows,
    StartClose,
    NextRows,
    /// The number is the slot of the keys, or negative for none.
    AddGroups,
    /// The details are a call, which joins the slot's groups.
    AddAggregate,
    /// The number is the rows.
    Assign,
    /// The number is an aggregate. The details are the filter's slot or -1, and the arguments.
    Update,
    /// Answers the bytes that the groups take.
    Measure,
    /// The number is the first group, and the details are how many.
    Export,
    Reset,
}

impl Request {
    const ALL: [Self; 18] = [
        Self::AddInput,
        Self::Block,
        Self::UseCodes,
        Self::Clear,
        Self::AddScalar,
        Self::Evaluate,
        Self::Failure,
        Self::AddTable,
        Self::StartRows,
        Self::StartClose,
        Self::NextRows,
        Self::AddGroups,
        Self::AddAggregate,
        Self::Assign,
        Self::Update,
        Self::Measure,
        Self::Export,
        Self::Reset,
    ];
}

/// A column or a call. A call's arguments are in earlier slots or in inputs.
#[expect(clippy::large_enum_variant, reason = "a batch has only a few")]
enum Slot {
    Input(Input),
    Scalar(Scalar),
    Table(Table),
    Groups(Grouping),
    /// The call that is running, while it reads the other slots.
    Busy,
}

/// The native half of one `Batch.java`.
#[derive(Default)]
struct Slots(Vec<Slot>);

impl Slots {
    fn answer(
        &mut self,
        request: Request,
        slot: usize,
        number: i64,
        details: &[u8],
    ) -> Result<i64> {
        let details = &mut Reader::new(details, &None);
        let added = match request {
            Request::AddInput => Slot::Input(Input::new(Layout::read(details)?)),
            Request::AddScalar => Slot::Scalar(Scalar::new(Layout::read(details)?, details.rest)),
            Request::AddTable => {
                // Spark can run a scalar's refused rows again one by one, but not a table function's.
                Slot::Table(Table::new(Layout::read_cutting(details)?, details.rest, number != 0))
            }
            Request::AddGroups => Slot::Groups(Grouping::new(number.try_into().ok())),
            Request::Clear => return Ok(self.clear().into()),
            _ => {
                let mut asked = std::mem::replace(self.get(slot)?, Slot::Busy);
                let answer = udfkit_core::contain(|| {
                    self.ask(&mut asked, request, number.try_into()?, details)
                });
                self.0[slot] = asked;
                return answer;
            }
        };
        self.0.push(added);
        Ok(self.0.len() as i64 - 1)
    }

    fn ask(
        &mut self,
        slot: &mut Slot,
        request: Request,
        number: usize,
        details: &mut Reader,
    ) -> Result<i64> {
        let reply = match (request, slot) {
            (Request::Block, Slot::Input(input)) => return input.block(details.count()?, number),
            (Request::Evaluate, Slot::Scalar(scalar)) => scalar.evaluate(self, details, number)?,
            (Request::Failure, Slot::Scalar(scalar)) => scalar.failure(number)?,
            (Request::NextRows, Slot::Table(table)) => table.next_rows()?,
            (Request::Assign, Slot::Groups(groups)) => groups.assign(self, number)?,
            (Request::Measure, Slot::Groups(groups)) => return Ok(groups.size().try_into()?),
            (Request::Export, Slot::Groups(groups)) => {
                groups.export(number..number + details.count()?)?
            }
            (_, slot) => return self.tell(slot, request, number, details).map(|()| 0),
        };
        Ok(reply.address())
    }

    /// The requests that have no answer.
    fn tell(
        &mut self,
        slot: &mut Slot,
        request: Request,
        number: usize,
        details: &mut Reader,
    ) -> Result<()> {
        match (request, slot) {
            (Request::UseCodes, Slot::Input(input)) => {
                input.use_codes(number);
                Ok(())
            }
            (Request::StartRows, Slot::Table(table)) => table.start(self, details, number),
            (Request::StartClose, Slot::Table(table)) => table.start_close(),
            (Request::AddAggregate, Slot::Groups(groups)) => {
                groups.add(details.rest);
                Ok(())
            }
            (Request::Update, Slot::Groups(groups)) => groups.update(number, self, details),
            (Request::Reset, Slot::Groups(groups)) => groups.reset(),
            _ => Err(misuse("the request does not fit its slot")),
        }
    }

    fn get(&mut self, slot: usize) -> Result<&mut Slot> {
        self.0.get_mut(slot).ok_or_else(|| misuse("a slot does not exist"))
    }

    /// Results may share an input's memory, so they go first.
    fn clear(&mut self) -> bool {
        for slot in &mut self.0 {
            match slot {
                Slot::Scalar(scalar) => scalar.clear(),
                Slot::Table(table) => table.clear(),
                _ => {}
            }
        }
        self.0.iter_mut().fold(false, |moved, slot| match slot {
            Slot::Input(input) => input.clear() | moved,
            _ => moved,
        })
    }

    /// The first `rows` rows of an input, or of a scalar's results.
    fn array(&mut self, slot: usize, rows: usize, context: &Context) -> Result<ArrayRef> {
        let array = match self.get(slot)? {
            Slot::Input(input) => Some(input.array(rows, context)?),
            Slot::Scalar(scalar) => scalar.results(),
            _ => None,
        };
        match array.filter(|array| array.len() >= rows) {
            Some(array) if array.len() == rows => Ok(array.clone()),
            Some(array) => Ok(array.slice(0, rows)),
            None => Err(misuse("an argument has no values")),
        }
    }

    /// Reads a list of arguments: each is a slot, and whether its one row stands for all.
    fn arguments(&mut self, list: &mut Reader, rows: usize, site: &CallSite) -> Result<Vec<Datum>> {
        list.list(|argument| {
            let (slot, repeats) = (argument.count()?, argument.flag()?);
            let array = self.array(slot, if repeats { 1 } else { rows }, site.context())?;
            Ok(if repeats { Datum::Constant(array) } else { Datum::Array(array) })
        })
    }
}

/// A call that is bound at its first rows, so that a task without rows cannot fail on it.
struct LazyCall<Runner> {
    spec: Vec<u8>,
    opened: Option<(CallSite, Runner)>,
}

impl<Runner> LazyCall<Runner> {
    fn new(spec: &[u8]) -> Self {
        Self { spec: spec.to_vec(), opened: None }
    }

    fn open(
        &mut self,
        start: impl FnOnce(&CallSite) -> Result<Runner>,
    ) -> Result<&mut (CallSite, Runner)> {
        let opened = match self.opened.take() {
            Some(opened) => opened,
            None => {
                let site = CallSpec::read(&self.spec)?.bind(registry()?)?;
                let runner = start(&site)?;
                (site, runner)
            }
        };
        Ok(self.opened.insert(opened))
    }

    fn runner(&mut self) -> Option<&mut Runner> {
        self.opened.as_mut().map(|(_, runner)| runner)
    }
}

fn misuse(problem: &str) -> Error {
    Error::new(format_args!("in a batch, {problem}")).with_kind(ErrorKind::HostMisuse)
}
