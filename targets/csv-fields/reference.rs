pub fn csv_fields(line: String) -> Option<Vec<String>> {
    let mut rest = line.chars().peekable();
    let mut fields = Vec::new();
    loop {
        let mut field = String::new();
        if rest.next_if_eq(&'"').is_some() {
            loop {
                match rest.next()? {
                    '"' if rest.next_if_eq(&'"').is_none() => break,
                    character => field.push(character),
                }
            }
        } else {
            field.extend(std::iter::from_fn(|| rest.next_if(|&character| character != ',' && character != '"')));
        }
        fields.push(field);
        match rest.next() {
            None => return Some(fields),
            Some(',') => {}
            Some(_) => return None,
        }
    }
}
