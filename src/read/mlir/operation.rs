//! Operations, and the regions inside them.

use std::ops::Range;

use smallvec::SmallVec;

use super::cursor::{Cursor, damaged};
use super::sections::{self, since};
use super::tables::flagged_if;
use super::{AttributeId, TypeId};
use crate::base::error::{Result, bail};
use crate::base::limits;

const HAS_ATTRIBUTES: u8 = 1;
const HAS_RESULTS: u8 = 2;
const HAS_OPERANDS: u8 = 4;
const HAS_SUCCESSORS: u8 = 8;
const HAS_REGIONS: u8 = 16;
const HAS_USE_ORDERS: u8 = 32;
const HAS_PROPERTIES: u8 = 64;

/// An argument or a result, by a number that no other in the module has. Those of a region are higher than those of
/// the regions around it.
pub type Value = u32;

pub struct Operation {
    pub(super) name: u32,
    pub location: AttributeId,
    pub(super) dictionary: Option<AttributeId>,
    pub(super) properties: Option<u32>,
    pub operands: SmallVec<[Value; 4]>,
    /// The results' numbers follow one another.
    pub first_result: Value,
    pub result_types: SmallVec<[TypeId; 2]>,
    pub regions: Vec<Region>,
}

pub struct Argument {
    pub of_type: TypeId,
    pub location: Option<AttributeId>,
}

/// A region of one block, as all of StableHLO's are.
#[derive(Default)]
pub struct Region {
    /// The arguments' numbers start here. Anything lower comes from outside.
    pub first_value: Value,
    pub arguments: Vec<Argument>,
    pub operations: Vec<Operation>,
}

struct Reader {
    version: u64,
    /// The values of each open region, outermost first.
    open: Vec<Range<Value>>,
    /// The outermost of them that the present operation may read from. The file numbers values from there.
    first_visible: usize,
    next_value: Value,
    operations: usize,
}

pub fn read_top(mut cursor: Cursor, version: u64) -> Result<Region> {
    Reader { version, open: Vec::new(), first_visible: 0, next_value: 0, operations: 0 }.block(&mut cursor, 0..0)
}

impl Reader {
    fn region(&mut self, cursor: &mut Cursor) -> Result<Region> {
        match cursor.number()? {
            0 => return Ok(Region { first_value: self.next_value, ..Region::default() }),
            1 => {}
            _ => bail!("a region has several blocks, so this is no StableHLO; export the model again"),
        }
        if self.open.len() >= limits::MESSAGE_DEPTH {
            bail!(
                "regions nest more than {} deep, which is the limit; nest fewer loops and branches",
                limits::MESSAGE_DEPTH
            );
        }
        let end = self.next_value.checked_add(cursor.index()?).ok_or_else(|| damaged("there are too many values"))?;
        let values = std::mem::replace(&mut self.next_value, end)..end;
        self.open.push(values.clone());
        let region = self.block(cursor, values);
        self.open.pop();
        region
    }

    /// `unused` are the numbers for the values that it defines.
    fn block(&mut self, cursor: &mut Cursor, mut unused: Range<Value>) -> Result<Region> {
        let (count, has_arguments) = cursor.flagged()?;
        let arguments = if has_arguments { self.arguments(cursor)? } else { Vec::new() };
        let first_value = define(&mut unused, arguments.len())?;
        let mut operations = Vec::new();
        for _ in 0..cursor.checked_count(count)? {
            operations.push(self.operation(cursor, &mut unused)?);
        }
        Ok(Region { first_value, arguments, operations })
    }

    fn arguments(&self, cursor: &mut Cursor) -> Result<Vec<Argument>> {
        let may_lack_location = self.version >= since::OPTIONAL_LOCATIONS;
        let arguments: Vec<Argument> = cursor.list(|cursor| {
            let (of_type, has_location) = flagged_if(cursor, may_lack_location)?;
            let location = (has_location || !may_lack_location).then(|| cursor.index()).transpose()?;
            Ok(Argument { of_type, location })
        })?;
        if self.version >= since::USE_ORDERS && cursor.byte()? != 0 {
            skip_use_orders(cursor, arguments.len())?;
        }
        Ok(arguments)
    }

    fn operation(&mut self, cursor: &mut Cursor, unused: &mut Range<Value>) -> Result<Operation> {
        self.operations += 1;
        if self.operations > limits::NODES {
            bail!(past limit "the module has more than {} operations", limits::NODES);
        }
        let (name, parts, location) = (cursor.index()?, cursor.byte()?, cursor.index()?);
        let has = |part: u8| parts & part != 0;
        let dictionary = has(HAS_ATTRIBUTES).then(|| cursor.index()).transpose()?;
        let properties = has(HAS_PROPERTIES).then(|| cursor.index()).transpose()?;
        let result_types: SmallVec<_> = if has(HAS_RESULTS) { cursor.list(Cursor::index)? } else { SmallVec::new() };
        let operands = if has(HAS_OPERANDS) { cursor.list(|cursor| self.operand(cursor))? } else { SmallVec::new() };
        if has(HAS_SUCCESSORS) {
            skip_numbers(cursor.number()?, cursor)?;
        }
        if has(HAS_USE_ORDERS) {
            skip_use_orders(cursor, result_types.len())?;
        }
        let first_result = define(unused, result_types.len())?;
        let regions = if has(HAS_REGIONS) { self.regions(cursor)? } else { Vec::new() };
        Ok(Operation { name, location, dictionary, properties, operands, first_result, result_types, regions })
    }

    fn operand(&self, cursor: &mut Cursor) -> Result<Value> {
        let mut position = cursor.index()?;
        for values in &self.open[self.first_visible..] {
            match position.checked_sub(values.end - values.start) {
                Some(further) => position = further,
                None => return Ok(values.start + position),
            }
        }
        Err(damaged("an operand is not defined"))
    }

    fn regions(&mut self, cursor: &mut Cursor) -> Result<Vec<Region>> {
        let (count, is_isolated) = cursor.flagged()?;
        let mut nested;
        let cursor = if is_isolated && self.version >= since::NESTED_SECTIONS && count > 0 {
            nested = Cursor::new(sections::next(cursor)?.1);
            &mut nested
        } else {
            cursor
        };
        let outer = self.first_visible;
        if is_isolated {
            self.first_visible = self.open.len();
        }
        let regions = (0..cursor.checked_count(count)?).map(|_| self.region(cursor)).collect();
        self.first_visible = outer;
        regions
    }
}

/// The first of the next `count` numbers.
fn define(unused: &mut Range<Value>, count: usize) -> Result<Value> {
    if count > unused.len() {
        return Err(damaged("a region defines more values than it declares"));
    }
    unused.start += count as Value;
    Ok(unused.start - count as Value)
}

/// The order of a value's uses matters only to a compiler.
fn skip_use_orders(cursor: &mut Cursor, values: usize) -> Result<()> {
    let orders = if values > 1 { cursor.count()? } else { 1 };
    for _ in 0..orders {
        skip_numbers(u64::from(values > 1), cursor)?;
        skip_numbers(cursor.flagged()?.0, cursor)?;
    }
    Ok(())
}

fn skip_numbers(count: u64, cursor: &mut Cursor) -> Result<()> {
    (0..count).try_for_each(|_| cursor.number().map(drop))
}
