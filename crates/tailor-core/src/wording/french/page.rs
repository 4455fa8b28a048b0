sentences! { page::Page:
    Introduction => "# Ce qui se passe quand vous soumettez un travail\n\n\
        Ce cluster ajuste chaque demande à son matériel. Quand il modifie votre demande, la refuse ou \
        vous donne un conseil, une ligne s'affiche : elle commence par `tailor:` et finit par le nom de \
        la règle entre crochets.\n\n\
        - Pour voir ces lignes sans rien soumettre, lancez `tailor check job.sh`.\n\
        - Pour masquer les avis et les conseils, définissez `TAILOR_QUIET=1`. Pour n'en \
        masquer que certains, donnez à cette variable les noms de leurs règles, séparés par des \
        virgules. Les refus s'affichent toujours.";
    Hardware => "## Matériel";
    NodeColumns => "Type de nœud|Partitions|Contraintes|Cœurs|Threads par cœur|RAM|Cartes GPU|Mémoire par carte|Module";
    Shares => "## La part d'un GPU\n\n\
        À chaque GPU revient une part de la RAM et des cœurs de son nœud. Cette RAM est distincte de la mémoire du GPU.";
    ShareColumns => "Type de nœud|Type de GPU|Autres noms|RAM|Cœurs";
    WholeCard => "une carte entière";
    SlicesShareTheCard => "Si une carte est découpée en tranches MIG, chacune a sa fraction de la part de la carte.";
    NoRule => "## Règles\n\nAucune règle n'est en vigueur.";
    RulesApplyInOrder => "## Règles\n\nElles s'appliquent dans cet ordre, chacune à la demande telle que les précédentes l'ont laissée.";
    KeyToPlaces => "Avec un choix comme `--partition=a,b`, un travail *peut s'exécuter* dans `a`. \
        Avec `--partition=a`, il *ne peut s'exécuter que* dans `a`.";
    KeyToFeatures => "Avec `--constraint='a|b'`, un travail ne fait que *mentionner* la contrainte `a`. \
        Avec `--constraint=a`, il l'*impose* aussi.";
    KeyToWildcards => "Dans un nom ou une commande, `*` remplace n'importe quel texte, et `?` un seul caractère.";
    KeyToPlaceholders => "Ce qui figure entre ‹ et › représente une valeur propre à votre travail.";
    Exempt { predicates } => "Aucune règle ne s'applique à un travail qui{predicates}";
}
