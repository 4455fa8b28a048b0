sentences! { doubts::Unsure:
    Cause(Doubt::Owner) => "le nom ou les groupes de l'utilisateur n'ont pas pu être consultés";
    Cause(Doubt::Option(option)) => "la demande ne précise pas l'option --{option}";
    Cause(Doubt::Share) => "la part de nœud qui revient à cette demande n'est pas connue";
    Cause(Doubt::Script) => "on ne sait pas ce que le travail exécutera";
    Cause(Doubt::Other) => "une information nécessaire à la règle manque";
    About(Doubt::Owner) => "votre nom d'utilisateur ou vos groupes n'ont pas pu être consultés, et cette règle en a besoin ; réessayez dans une minute, et prévenez les administrateurs si cela persiste";
    About(doubt @ Doubt::Option(option)) => "{}, et cette règle en a besoin ; ajoutez --{option}", Cause(doubt).text();
    About(doubt @ Doubt::Share) => "{}, et cette règle en a besoin ; indiquez --partition et le type de GPU, par exemple --gres=gpu:TYPE:1, ou adressez-vous aux administrateurs", Cause(doubt).text();
    About(doubt @ Doubt::Script) => "{}, et cette règle a besoin de le savoir ; soumettez un script shell avec sbatch", Cause(doubt).text();
    About(Doubt::Other) => "le cluster ne peut pas savoir si ce travail respecte cette règle ; adressez-vous aux administrateurs";
}
