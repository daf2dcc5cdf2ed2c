//! Suggestions for misspelt words.

/// Only this many letters are compared, as that takes quadratic time.
const LONGEST_WORD: usize = 64;

/// The candidate that is the fewest edits from `word`, whatever their letter case, and the number of edits.
/// Alphabetical order settles a tie, as the candidates may come from a hash map.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<(usize, &'a str)> {
    let comparable = |word: &str| word.chars().take(LONGEST_WORD).collect::<String>().to_lowercase();
    let word = comparable(word);
    let scored = candidates.into_iter().map(|other| (strsim::osa_distance(&word, &comparable(other)), other));
    scored.min()
}

/// "did you mean ...?" with the candidate nearest to `word`, if one is near.
pub fn did_you_mean<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let tolerance = word.chars().count().div_ceil(3);
    let may_be_near = |other: &&str| *other != word && other.len().abs_diff(word.len()) <= tolerance;
    let (edits, nearest) = nearest(word, candidates.into_iter().filter(may_be_near))?;
    (edits <= tolerance && edits < word.len()).then(|| format!("did you mean `{nearest}`?"))
}

/// The nearest of a few choices, or else all of them.
pub fn choose_from(word: &str, choices: &[&str]) -> String {
    did_you_mean(word, choices.iter().copied()).unwrap_or_else(|| format!("choose from `{}`", choices.join("`, `")))
}
