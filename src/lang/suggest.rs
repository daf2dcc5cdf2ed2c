//! Suggestions for misspelt words.

/// Longer words are not typing slips, and comparing them takes quadratic time.
const LONGEST_WORD: usize = 64;

/// "did you mean ...?" with the candidate nearest to `word`, if one is near.
pub fn did_you_mean<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    if word.len() > LONGEST_WORD {
        return None;
    }
    let (word, tolerance) = (word.to_lowercase(), word.chars().count().div_ceil(3));
    let (distance, nearest) = candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= tolerance)
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .min()?;
    (distance <= tolerance && distance < word.len()).then(|| format!("did you mean `{nearest}`?"))
}

/// The nearest of a few choices, or else all of them.
pub fn choose_from(word: &str, choices: &[&str]) -> String {
    did_you_mean(word, choices.iter().copied()).unwrap_or_else(|| format!("choose from `{}`", choices.join("`, `")))
}
