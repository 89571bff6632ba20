//! What the words in a bone's name say. They are only ever hints.

/// A stem that is shorter than this must match a whole word, so that "ear" is not found in "early".
const MIN_PREFIX_LENGTH: usize = 4;

/// The words of one name, in lower case.
#[derive(Clone, Debug, PartialEq)]
pub struct Words {
    words: Vec<String>,
}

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
        Self { words: spaced.split_whitespace().map(str::to_owned).collect() }
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.words.iter().map(String::as_str)
    }

    /// Whether one of them is exactly this word.
    pub fn has(&self, word: &str) -> bool {
        self.words.iter().any(|found| found == word)
    }

    /// Whether a word starts with one of `stems`. Short stems must match whole.
    pub fn has_stem(&self, stems: &[&str]) -> bool {
        let matches = |word: &String, stem: &str| {
            word == stem || (stem.len() >= MIN_PREFIX_LENGTH && word.starts_with(stem))
        };
        self.words.iter().any(|word| stems.iter().any(|stem| matches(word, stem)))
    }

    /// 1 for right, −1 for left and 0 for neither.
    pub fn side(&self) -> f32 {
        let side = |word: &String| match word.as_str() {
            "right" | "r" => Some(1.0),
            "left" | "l" => Some(-1.0),
            _ => None,
        };
        self.words.iter().find_map(side).unwrap_or(0.0)
    }
}
