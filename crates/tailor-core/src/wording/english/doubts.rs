sentences! { doubts::Unsure:
    Cause(Doubt::Owner) => "the user's name or groups could not be looked up";
    Cause(Doubt::Option(option)) => "the request does not say which --{option} it will have";
    Cause(Doubt::Share) => "the share of a node that goes with this request is not known";
    Cause(Doubt::Script) => "what the job will run is not known";
    Cause(Doubt::Other) => "something that the rule needs is not known";
    About(Doubt::Owner) => "your user name or groups could not be looked up, and this rule needs them; try again in a minute, and tell the administrators if it goes on";
    About(doubt @ Doubt::Option(option)) => "{}, and this rule needs to know; add --{option}", Cause(doubt).text();
    About(doubt @ Doubt::Share) => "{}, and this rule needs it; give --partition and the GPU type, as in --gres=gpu:TYPE:1, or ask the administrators", Cause(doubt).text();
    About(doubt @ Doubt::Script) => "{}, and this rule needs to know; submit a shell script with sbatch", Cause(doubt).text();
    About(Doubt::Other) => "the cluster cannot tell whether this job keeps this rule; ask the administrators";
}
