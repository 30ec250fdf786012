use std::sync::Arc;

use smallvec::SmallVec;

use super::{DType, Scalar, Shape};
use crate::base::limits;
use crate::size::{Count, Dim, Origin, Substitution};

/// All that is known of one tensor.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Default)]
pub struct Fact {
    pub dtype: DType,
    pub shape: Shape,
    pub content: Content,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug, Default)]
pub enum Content {
    #[default]
    Unknown,
    /// The elements of a small tensor, in row-major order.
    Values(Arc<[Scalar]>),
    /// What a handle leads to: a variable's tensor, or the components of a queue, table or optional.
    Holds(Arc<[Fact]>),
    /// A TensorList, which is passed by value.
    List(Arc<List>),
    /// The key of a TensorArray or stack, which ops change in place.
    Store(u64),
    /// A filler that a branch returns for an output that only another branch computes.
    Absent,
    /// An optional operand that the node leaves out.
    Omitted,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct List {
    pub length: Dim,
    /// The shape promised for elements when the list was made.
    pub declared: Shape,
    /// What holds for every element written so far.
    pub written: Option<Fact>,
    /// Whether writing past the end lengthens it.
    pub grows: bool,
}

impl Fact {
    pub const UNKNOWN: Self = Self { dtype: DType::UNKNOWN, shape: Shape::UNKNOWN, content: Content::Unknown };

    pub const OMITTED: Self = Self { dtype: DType::UNKNOWN, shape: Shape::UNKNOWN, content: Content::Omitted };

    pub fn is_omitted(&self) -> bool {
        matches!(self.content, Content::Omitted)
    }

    pub fn new(dtype: DType, shape: Shape) -> Self {
        Self { dtype, shape, content: Content::Unknown }
    }

    /// One of these tensors, or an unknown one if there are too few.
    pub fn nth(facts: &[Self], index: usize) -> &Self {
        static UNKNOWN: Fact = Fact::UNKNOWN;
        facts.get(index).unwrap_or(&UNKNOWN)
    }

    pub fn handle(dtype: DType, content: Content) -> Self {
        Self { dtype, shape: Shape::SCALAR, content }
    }

    pub fn list(list: List) -> Self {
        Self::handle(DType::VARIANT, Content::List(Arc::new(list)))
    }

    /// How many values this tensor has, if it is small enough for them to be followed.
    pub fn foldable(&self) -> Option<usize> {
        let limit = match self.dtype {
            DType::F16 | DType::BF16 | DType::F32 | DType::F64 => limits::FOLDED_FLOATS,
            dtype if dtype.is_integer() => limits::FOLDED_INTEGERS,
            _ => return None,
        };
        // An empty tensor can still have a huge axis, which a fold must not walk.
        let bound = self.shape.dims()?.iter().try_fold(1_i64, |bound, dim| bound.checked_mul(dim.get()?.max(1)))?;
        (bound <= limit as i64).then(|| self.shape.elements().get().unwrap_or(0) as usize)
    }

    /// This tensor with its values, if it is small and they are the right number.
    pub fn with_values(mut self, values: impl IntoIterator<Item = Scalar>) -> Self {
        if let Some(count) = self.foldable() {
            let mut cast = SmallVec::<[Scalar; 8]>::with_capacity(count);
            values.into_iter().take(count + 1).for_each(|value| cast.push(value.cast(self.dtype)));
            if cast.len() == count {
                self.content = Content::Values(cast[..].into());
            }
        }
        self
    }

    pub fn without_values(&self) -> Self {
        if self.values().is_some() { Self::new(self.dtype, self.shape.clone()) } else { self.clone() }
    }

    pub fn values(&self) -> Option<&[Scalar]> {
        if let Content::Values(values) = &self.content { Some(values) } else { None }
    }

    /// The value of a tensor with one element.
    pub fn single(&self) -> Scalar {
        if let Some(&[value]) = self.values() { value } else { Scalar::Unknown }
    }

    pub fn held(&self) -> &[Fact] {
        if let Content::Holds(facts) = &self.content { facts } else { &[] }
    }

    /// The tensor behind a variable's handle, or else this tensor.
    pub fn dereferenced(&self) -> &Self {
        if self.dtype == DType::RESOURCE { Self::nth(self.held(), 0) } else { self }
    }

    /// Strings and handles count as nothing.
    pub fn bytes(&self) -> Count {
        if self.dtype == DType::UNKNOWN {
            return Count::UNKNOWN;
        }
        match usize::from(self.dtype.bits()) {
            bits if bits % 8 == 0 => self.shape.elements() * (bits / 8),
            bits => (self.shape.elements() * bits + 7) / 8,
        }
    }

    /// This tensor with other sizes, also in its values and in what it holds.
    fn map(&self, size: &dyn Fn(Dim) -> Dim, value: &dyn Fn(Scalar) -> Scalar) -> Self {
        let content = match &self.content {
            Content::Values(values) if values.iter().any(|value| value.is_symbolic()) => {
                Content::Values(values.iter().copied().map(value).collect())
            }
            Content::Holds(facts) => Content::Holds(facts.iter().map(|fact| fact.map(size, value)).collect()),
            Content::List(list) => Content::List(Arc::new(List {
                length: size(list.length),
                written: list.written.as_ref().map(|fact| fact.map(size, value)),
                ..List::clone(list)
            })),
            other => other.clone(),
        };
        Self { dtype: self.dtype, shape: self.shape.map(size), content }
    }

    pub fn substituted(&self, substitution: &Substitution) -> Self {
        self.map(&|size| size.substituted(substitution), &|value| value.substituted(substitution))
    }

    /// Gives a cause to the unknown sizes that have none.
    pub fn blame(&mut self, origin: Origin) {
        if self.shape.dims().is_some_and(|dims| dims.iter().any(|dim| dim.is_unknown())) {
            self.shape = self.shape.map(|size| size.blamed(origin));
        }
    }

    /// This tensor as an element of a container, forgetting what would make containers nest without bound.
    pub fn contained(&self) -> Self {
        let mut budget = 64;
        if self.fits(&mut budget) { self.clone() } else { Self::new(self.dtype, self.shape.clone()) }
    }

    fn fits(&self, budget: &mut usize) -> bool {
        let inner = if let Content::List(list) = &self.content { list.written.as_slice() } else { self.held() };
        budget.checked_sub(inner.len()).is_some_and(|left| {
            *budget = left;
            inner.iter().all(|fact| fact.fits(budget))
        })
    }
}

impl List {
    pub fn new(length: Dim, declared: Shape) -> Self {
        Self { length, declared, written: None, grows: false }
    }

    pub fn with_element(&self, element: &Fact) -> Self {
        let element = element.contained();
        let written = Some(self.written.as_ref().map_or_else(|| element.clone(), |known| known.widened(&element)));
        Self { written, ..self.clone() }
    }

    pub fn with_length(&self, length: Dim) -> Self {
        Self { length, ..self.clone() }
    }

    /// What reading any element gives.
    pub fn element(&self, dtype: DType) -> Fact {
        let known = self.written.clone().unwrap_or_default();
        Fact { dtype, shape: known.shape.refined(&self.declared), content: known.content }
    }
}
