//! The arguments that the user says are weights, with `--tags`.

use super::file::Parameter;
use super::weights;
use crate::base::error::{Result, bail, listed, quoted};

/// In front of an argument that is data.
const EXCLUDED: &str = "not:";

/// By parameter. A tag names an argument or a part of one, and the last that applies decides. If the first tag
/// excludes something, all else is a weight.
pub fn among(parameters: &[Parameter], tags: &[String]) -> Result<Vec<bool>> {
    let starts_with_all = tags.first().is_some_and(|tag| tag.starts_with(EXCLUDED));
    let mut are_weights = vec![starts_with_all; parameters.len()];
    for tag in tags.iter().filter(|tag| !tag.is_empty()) {
        let path = tag.strip_prefix(EXCLUDED).unwrap_or(tag);
        let places: Vec<usize> = (0..parameters.len()).filter(|&at| lies_in(&parameters[at].name, path)).collect();
        if places.is_empty() {
            let arguments = listed(weights::roots(parameters));
            bail!("--tags: the module has no argument {}; name its weights among {arguments}", quoted(path));
        }
        for place in places {
            are_weights[place] = !tag.starts_with(EXCLUDED);
        }
    }
    Ok(are_weights)
}

fn lies_in(name: &str, path: &str) -> bool {
    name.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
