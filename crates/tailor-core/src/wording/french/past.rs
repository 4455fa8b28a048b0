sentences! { past::Lesson:
    RanOutOfMemory { run, had, mend } => "ce travail risque d'être à nouveau arrêté faute de mémoire : sa dernière exécution (numéro {run}) l'a été avec {had}, et celle-ci n'en demande pas davantage ; {mend}";
    TryMoreMemory { remedy } => "annulez-le, puis {remedy}, sans garantie que cela suffise";
    NoMoreMemory => "il ne peut pas en obtenir plus ici : réduisez sa consommation ou choisissez une autre partition";
    TimedOut { run, had, mend } => "ce travail risque à nouveau de manquer de temps : sa dernière exécution (numéro {run}) a été arrêtée à sa limite de {had}, et celle-ci n'en demande pas davantage ; {mend}";
    TryMoreTime { time } => "annulez-le et soumettez-le à nouveau avec --time={time}, sans garantie que cela suffise";
    NoMoreTime => "il ne peut pas en obtenir plus ici : découpez le calcul, ou choisissez une autre partition ou QoS";
    UnusedMemory { runs, peak, booked, remedy } => "ce travail pourrait démarrer plus tôt avec moins de mémoire : {runs} exécutions récentes semblables ont utilisé au plus {peak} sur {booked} ; la prochaine fois, si ses données ne grossissent pas, {remedy}";
    UnusedCpus { runs, busy, booked, remedy } => "ce travail pourrait démarrer plus tôt avec moins de CPU : {runs} exécutions récentes semblables en ont occupé environ {busy} sur {booked} ; la prochaine fois, {remedy}";
}
