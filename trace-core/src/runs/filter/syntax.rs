//! Score-P's filter file. Its parser cuts a line at the first `#` and splits it at blanks, unless a backslash comes
//! before them; each word that is no keyword then goes to `fnmatch` as it is.

use super::Filter;

const KEYWORDS: [&str; 8] = [
    "SCOREP_FILE_NAMES_BEGIN",
    "SCOREP_FILE_NAMES_END",
    "SCOREP_REGION_NAMES_BEGIN",
    "SCOREP_REGION_NAMES_END",
    "EXCLUDE",
    "INCLUDE",
    "MANGLED",
    "DEMANGLED",
];

impl Filter {
    /// The file that `SCOREP_FILTERING_FILE` names.
    pub fn to_score_p(&self) -> String {
        let options = &self.options;
        let mut text = format!(
            "# A Score-P filter. To use it, set SCOREP_FILTERING_FILE to its path.\n\
             # It excludes functions with at least {} visits for each rank and under {} ns for each visit.\n\
             # It keeps those with a visit of {} ns or {:.1}% of all time, and the paths to them.\n\
             SCOREP_REGION_NAMES_BEGIN\n",
            options.often_visits,
            options.short_ns,
            options.keep_single_ns,
            options.keep_total_share * 100.0,
        );
        let mut names: Vec<&str> = self.excluded().map(|function| function.name.as_str()).collect();
        names.retain(|name| !name.is_empty());
        names.sort_unstable();
        let symbols = names.iter().copied().filter(|name| may_be_mangled(name)).collect();
        for (rule, names) in [("EXCLUDE", names), ("EXCLUDE MANGLED", symbols)] {
            if !names.is_empty() {
                text += &format!("  {rule}\n");
                text.extend(names.into_iter().map(|name| format!("    {}\n", pattern(name))));
            }
        }
        text + "SCOREP_REGION_NAMES_END\n"
    }
}

/// Other tracers record the linker's name for a C++ or Fortran function, where Score-P shows the readable one.
fn may_be_mangled(name: &str) -> bool {
    name.starts_with("_Z") || name.ends_with('_') || name.contains("_MOD_")
}

/// One word that matches this name.
fn pattern(name: &str) -> String {
    let mut pattern = String::from(if KEYWORDS.contains(&name) { "\\" } else { "" });
    for letter in name.chars() {
        match letter {
            // The parser would take the second of two backslashes to escape the end of the line.
            '\\' => pattern.push_str(r"[\\]"),
            ' ' | '\t' | '#' | '*' | '?' | '[' | ']' => pattern.extend(['\\', letter]),
            // A line break cannot be escaped.
            _ if letter.is_ascii_control() => pattern.push('?'),
            _ => pattern.push(letter),
        }
    }
    pattern
}

#[test]
fn a_name_becomes_one_word_without_wildcards() {
    for (name, expected) in [
        ("solve", "solve"),
        ("double& Grid::operator[](int*) const", r"double&\ Grid::operator\[\](int\*)\ const"),
        ("{lambda()#1}?", r"{lambda()\#1}\?"),
        ("INCLUDE", r"\INCLUDE"),
        ("INCLUDES", "INCLUDES"),
        ("a\nb\\", r"a?b[\\]"),
    ] {
        assert_eq!(pattern(name), expected);
    }
}
