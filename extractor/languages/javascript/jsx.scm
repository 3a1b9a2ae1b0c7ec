[(jsx_opening_element) (jsx_self_closing_element) (jsx_closing_element)] @hook.tag
