//! A function at one place in a query.
//!
//! DataFusion shares one object among all calls of a function, and folds and retypes arguments
//! while it plans. So each call gets a copy that remembers its constants, and that binds when it is
//! told its arguments' types.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, PoisonError};

use datafusion::arrow::datatypes::{DataType, FieldRef};
use datafusion::error::Result;
use datafusion::logical_expr::{DocSection, Documentation, Expr, Signature, Volatility};
use udfkit_core::{Context, Function};

use crate::binding::{Binding, Request};
use crate::error::external;
use crate::settings::Query;
use crate::written::Written;

/// A function under one of its names.
pub(crate) struct NamedFunction {
    pub name: String,
    pub function: Arc<dyn Function>,
    pub signature: Signature,
    /// The same, with a volatility that stops DataFusion from folding a call.
    pub unfoldable: Signature,
    pub documentation: Documentation,
}

/// A function at one place in a query, whose arguments may yet change their types.
pub(crate) struct PlacedCall {
    pub named: Arc<NamedFunction>,
    pub context: Arc<Context>,
    /// `None` in the registered function, which stands for no call in particular.
    pub written: Option<Vec<Written>>,
    /// Whether the call has been read from SQL, but its query has not started.
    awaits_query: bool,
    latest: Mutex<Option<Arc<Binding>>>,
}

impl PlacedCall {
    pub fn registered(name: &str, function: &Arc<dyn Function>, context: &Arc<Context>) -> Self {
        let info = function.info();
        let volatility = if info.volatile { Volatility::Volatile } else { Volatility::Immutable };
        let syntax: Vec<_> = info.signatures.iter().map(|call| format!("{name}{call}")).collect();
        let section = DocSection { include: true, label: "udfkit Functions", description: None };
        let named = NamedFunction {
            name: name.to_owned(),
            function: function.clone(),
            signature: Signature::user_defined(volatility),
            unfoldable: Signature::user_defined(Volatility::Volatile),
            documentation: Documentation::builder(section, &info.doc, syntax.join("\n")).build(),
        };
        let (named, context) = (Arc::new(named), context.clone());
        Self { named, context, written: None, awaits_query: false, latest: Mutex::default() }
    }

    pub fn with(&self, written: Option<Vec<Written>>, context: &Arc<Context>) -> Self {
        let (named, context) = (self.named.clone(), context.clone());
        Self { named, context, written, awaits_query: false, latest: Mutex::default() }
    }

    /// A call with these arguments. Until its query is known, it keeps this site's settings.
    pub fn called_with(&self, arguments: &[Expr], query: Option<&Query>) -> Self {
        let written = |argument| Written::of(argument, query);
        let context = query.map_or(&self.context, |query| &query.context);
        let placed = self.with(Some(arguments.iter().map(written).collect()), context);
        Self { awaits_query: query.is_none(), ..placed }
    }

    /// Whether the result may depend on settings, or a start, that are not yet known. PREPARE
    /// optimizes such a call, and must not fold it.
    pub fn is_unsettled(&self) -> bool {
        let reads_none =
            |binding: Arc<Binding>| binding.site.plan().settings_read == Some(Vec::new());
        self.awaits_query && !self.latest_binding().is_some_and(reads_none)
    }

    /// The call, bound to arguments of these types.
    pub fn bind(&self, fields: &[FieldRef]) -> Result<Arc<Binding>> {
        let types = || fields.iter().map(|field| field.data_type());
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(binding) = latest.as_ref().filter(|binding| types().eq(&binding.given)) {
            return Ok(binding.clone());
        }
        let given: Vec<DataType> = types().cloned().collect();
        let unknown = vec![Written::default(); given.len()];
        let request = Request {
            name: &self.named.name,
            function: &*self.named.function,
            context: &self.context,
            given: &given,
            written: self.written.as_ref().unwrap_or(&unknown),
        };
        let binding = Binding::new(request).map_err(external)?;
        Ok(latest.insert(Arc::new(binding)).clone())
    }

    pub fn latest_binding(&self) -> Option<Arc<Binding>> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl PartialEq for PlacedCall {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.named, &other.named) && self.written == other.written
    }
}

impl Eq for PlacedCall {}

impl Hash for PlacedCall {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.named.name.hash(state);
    }
}

impl fmt::Debug for PlacedCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.named.name)
    }
}

/// The methods that DataFusion's scalar and aggregate traits have in common, for a type with a field `placed`.
macro_rules! describe_function {
    () => {
        fn name(&self) -> &str {
            &self.placed.named.name
        }

        fn signature(&self) -> &datafusion::logical_expr::Signature {
            let named = &self.placed.named;
            if self.placed.is_unsettled() { &named.unfoldable } else { &named.signature }
        }

        fn documentation(&self) -> Option<&datafusion::logical_expr::Documentation> {
            Some(&self.placed.named.documentation)
        }

        /// The kernels convert their own arguments.
        fn coerce_types(&self, types: &[DataType]) -> Result<Vec<DataType>> {
            Ok(types.to_vec())
        }

        fn return_type(&self, types: &[DataType]) -> Result<DataType> {
            let field = |ty: &DataType| Arc::new(Field::new("", ty.clone(), true));
            let fields: Vec<_> = types.iter().map(field).collect();
            Ok(self.placed.bind(&fields)?.result.data_type().clone())
        }
    };
}
pub(crate) use describe_function;
