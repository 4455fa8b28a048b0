sentences! { joints::Joint:
    And => " and ";
    Or => " or ";
    Comma => ", ";
    CommaAnd => ", and ";
    CommaOr => ", or ";
    Semicolon => "; ";
    AndItem => ";\n  - and ";
    OrItem => ";\n  - or ";
}
