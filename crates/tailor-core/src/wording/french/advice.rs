sentences! { advice::Advice<'_>:
    Ignored { line, options, mend } => "ce travail s'exécutera sans `{options}`, car Slurm ignore la ligne {line} du script ; annulez-le, {mend}, puis soumettez-le à nouveau";
    MoveAbove { command, is_alone } => "placez cette ligne avant la première commande (ligne {command})" if is_alone, else "placez toutes les lignes #SBATCH avant la première commande (ligne {command})";
    MoveToCommandLine => "tapez plutôt cette option après `sbatch`, une ligne #SBATCH ne pouvant pas contenir de variable";
    Unindent { is_alone } => "retirez les espaces devant son #SBATCH" if is_alone, else "retirez les espaces devant chaque #SBATCH";
    Respell { mark, is_alone } => "remplacez `{mark}` par `#SBATCH`" if is_alone, else "remplacez chaque `{mark}` par `#SBATCH`";
    TinyMemory { option, figure } => "ce travail risque d'être arrêté faute de mémoire : --{option}={figure} signifie {figure} Mo, et non {figure} Go ; annulez-le et soumettez-le à nouveau avec --{option}={figure}G";
    TooManyProcesses { line, option, asked, gpus, has } => "ce travail risque d'échouer dès son démarrage : la ligne {line} lance {asked} processus, un par GPU, alors qu'il dispose de {has} ; annulez-le, puis écrivez {option}={gpus} sur cette ligne ou demandez plus de GPU";
    NoSuchGpu { line, asked, has, mend } => "ce travail ne trouvera pas son GPU : la ligne {line} désigne le GPU numéro {asked}, alors qu'il dispose de {has} et que les numéros partent de 0 ; annulez-le, {mend}, puis soumettez-le à nouveau";
    GpusOnANode(count) => "{count} GPU par nœud";
    GpusInAll(count) => "{count} GPU";
    LeaveGpusToSlurm { setting } => "retirez {setting} et sa valeur, car c'est Slurm qui choisit les GPU";
    UseFirstGpu => "écrivez cuda:0 sur cette ligne";
    EmptyVariable { line, tasks, remedy } => "ce travail risque d'échouer ou de n'utiliser qu'un de ses {tasks} CPU : la ligne {line} lit $SLURM_CPUS_PER_TASK, qui est vide quand on demande des tâches plutôt que des CPU ; annulez-le, puis {remedy}";
    SpreadTasks { line, tasks, remedy } => "ce travail risque d'être lent : ses {tasks} tâches peuvent être réparties sur plusieurs nœuds, et les threads de la ligne {line} ne tournent que sur le premier ; annulez-le, puis {remedy}";
    IdleSlices { slices, remedy } => "ce travail n'utilisera qu'une de ses {slices} tranches de GPU, car un programme ne peut pas les combiner ; annulez-le, puis {remedy}, ou demandez un seul GPU plus grand";
    NoActivate { line, program, hook } => "ce travail échouera ou s'exécutera dans le mauvais environnement : `{program} activate` ne fonctionne dans un script qu'une fois {program} initialisé ; annulez-le, ajoutez la ligne `eval \"$({hook})\"` au-dessus de la ligne {line}, puis soumettez-le à nouveau";
    NeedsBash { line, construct } => "ce travail échouera à la ligne {line} : `{construct}` exige bash, alors que le script demande sh ; annulez-le, remplacez sa première ligne par `#!/bin/bash`, puis soumettez-le à nouveau";
    WrapNeedsBash { construct } => "ce travail échouera : `{construct}` exige bash, alors que --wrap utilise sh ; annulez-le, puis soumettez les commandes dans un script dont la première ligne est `#!/bin/bash`";
    WaitsForMaintenance { starts_in, lasts, fitting } => "ce travail attendra la fin d'une maintenance qui commence dans {starts_in} et dure {lasts}, car sa durée empiète sur celle-ci ; s'il lui faut moins de temps, annulez-le et soumettez-le à nouveau avec --time={fitting}";
    Days(count) => "{count} jours";
    Hours(count) => "{count} heures";
    Minutes(count) => "{count} minutes";
}
