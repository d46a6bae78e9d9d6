use super::{Evidence, Finding};
use crate::Result;
pub fn findings(_evidence: &Evidence) -> Result<Vec<Finding>> {
    Ok(Vec::new())
}
