sentences! { page::Page:
    Introduction => "# What happens to a job when you submit it\n\n\
        This cluster fits each request to its hardware. When it changes your request, refuses it or \
        has advice, you see a line that starts with `tailor:` and ends with the rule's name in brackets.\n\n\
        - To see these lines without submitting, run `tailor check job.sh`.\n\
        - To hide notices and hints, set `TAILOR_QUIET=1`. To hide only some, set it to the \
        names of their rules, separated by commas. Refusals are always shown.";
    Hardware => "## Hardware";
    NodeColumns => "Node type|Partitions|Features|Cores|Threads per core|RAM|GPU cards|Memory per card|Module";
    Shares => "## The share of one GPU\n\n\
        Each GPU comes with a share of its node's RAM and cores. This RAM is separate from the GPU's own memory.";
    ShareColumns => "Node type|GPU type|Other names|RAM|Cores";
    WholeCard => "a whole card";
    SlicesShareTheCard => "If a card is cut into MIG slices, each slice has its fraction of the card's share.";
    NoRule => "## Rules\n\nNo rule is in force.";
    RulesApplyInOrder => "## Rules\n\nThey apply in this order, each to the request as the earlier ones have left it.";
    KeyToPlaces => "With a choice such as `--partition=a,b`, a job *could run* in `a`. \
        With `--partition=a`, it *can run only* there.";
    KeyToFeatures => "With `--constraint='a|b'`, a job only *mentions* the feature `a`. \
        With `--constraint=a`, it also *requires* it.";
    KeyToWildcards => "In a name or a command, `*` stands for any text and `?` for one character.";
    KeyToPlaceholders => "What is between ‹ and › stands for a value that depends on your job.";
    Exempt { predicates } => "No rule applies to a job that{predicates}";
}
