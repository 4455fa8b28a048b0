sentences! { joints::Joint:
    And => " et ";
    Or => " ou ";
    Comma => ", ";
    CommaAnd => ", et ";
    CommaOr => ", ou ";
    Semicolon => " ; ";
    AndItem => " ;\n  - et ";
    OrItem => " ;\n  - ou ";
}
