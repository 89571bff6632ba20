//! What the words in a bone's name say. They are only ever hints.

/// The words of one name, in lower case.
#[derive(Clone, Debug)]
pub struct Words(Vec<String>);

impl Words {
    /// Splits a name at punctuation, digits and capitals.
    pub fn of(name: &str) -> Self {
        let mut spaced = String::new();
        let mut was_lower = false;
        for letter in name.chars() {
            if !letter.is_alphabetic() || (was_lower && letter.is_uppercase()) {
                spaced.push(' ');
            }
            spaced.extend(letter.to_lowercase().filter(|letter| letter.is_alphabetic()));
            was_lower = letter.is_lowercase();
        }
        Self(spaced.split_whitespace().map(str::to_owned).collect())
    }

    pub fn has(&self, word: &str) -> bool {
        self.0.iter().any(|found| found == word)
    }

    /// Whether a word starts with one of `stems`. Short stems must match whole.
    pub fn has_stem(&self, stems: &[&str]) -> bool {
        let matches =
            |word: &String, stem: &str| word == stem || (stem.len() > 3 && word.starts_with(stem));
        self.0.iter().any(|word| stems.iter().any(|stem| matches(word, stem)))
    }

    /// 1 for right, −1 for left and 0 for neither.
    pub fn side(&self) -> f32 {
        let side = |word: &String| match word.as_str() {
            "right" | "r" => Some(1.0),
            "left" | "l" => Some(-1.0),
            _ => None,
        };
        self.0.iter().find_map(side).unwrap_or(0.0)
    }
}
