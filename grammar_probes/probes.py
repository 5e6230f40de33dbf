"""Each probe pins the tree that the grammar gives, so an upgrade that changes one fails it by name."""

from typing import NamedTuple


class Probe(NamedTuple):
    name: str
    snippet: str
    syntax_tree: str


# The trees of these snippets' skeletons: what `permgate/syntax/lower.py` relies on.
SHAPES = (
    Probe(
        "a simple command is one command node",
        "ls",
        "program[X]",
    ),
    Probe(
        "separators are siblings of statements",
        "a; b & c",
        "program[X ; X & X]",
    ),
    Probe(
        "a chain of operators nests to the left",
        "a | b && c || d",
        "program[list[list[list[X && X] && X] && X]]",
    ),
    Probe(
        "a group is a compound statement",
        "{ a; }",
        "program[compound_statement[{ X ; }]]",
    ),
    Probe(
        "a subshell holds its statements",
        "( (a); b )",
        "program[subshell[( subshell[( X ; )] ; X ; )]]",
    ),
    Probe(
        "a test is a test command",
        "[[ a ]] && (( 1 ))",
        "program[list[test_command[[[ word:'x' ]]] && test_command[[[ word:'x' ]]]]]",
    ),
    Probe(
        "elif and else are clauses",
        "if a; then b; elif c; then d; else e; fi",
        "program[if_statement[if X ; then X ; elif_clause[elif X ; then X ;] else_clause[else X ;] fi]]",
    ),
    Probe(
        "a while loop ends with a do group",
        "while a; do b; done",
        "program[while_statement[while X ; do_group[do X ; done]]]",
    ),
    Probe(
        "until is a while statement",
        "until a; do b; done",
        "program[while_statement[until X ; do_group[do X ; done]]]",
    ),
    Probe(
        "a for loop ends with a do group",
        "for i in 1; do b; done",
        "program[for_statement[for variable_name:'x' in word:'x' ; do_group[do X ; done]]]",
    ),
    Probe(
        "select is a for statement",
        "select i in 1; do b; done",
        "program[for_statement[select variable_name:'x' in word:'x' ; do_group[do X ; done]]]",
    ),
    Probe(
        "an arithmetic for loop has a kind of its own",
        "for ((;;)); do b; done",
        "program[c_style_for_statement[for (( ; ; )) ; do_group[do X ; done]]]",
    ),
    Probe(
        "a case item holds its terminator",
        "case a in a) b;& c) ;; d) e; esac",
        "program[case_statement[case word:'x' in case_item[extglob_pattern:'x' ) X ;;] "
        "case_item[extglob_pattern:'x' ) ;;] case_item[extglob_pattern:'x' ) X ;] esac]]",
    ),
    Probe(
        "a case may be empty",
        "case a in esac",
        "program[case_statement[case word:'x' in esac]]",
    ),
    Probe(
        "a function's body is its last child",
        "f() { a; } && b",
        "program[list[function_definition[word:'x' ( ) compound_statement[{ X ; }]] && X]]",
    ),
    Probe(
        "a function's body may be a subshell or an if",
        "function f (a); g() if a; then b; fi",
        "program[function_definition[word:'x' ( ) subshell[( X ; )]] ; function_definition[word:'x' ("
        " ) if_statement[if X ; then X ; fi]]]",
    ),
    Probe(
        "a loop as a function's body is an error",
        "f() for i in 1; do a; done",
        "program[command[command_name[word:'x'] ERROR[( )] word:'for' word:'x' word:'in' word:'x'] ; "
        "command[command_name[word:'do'] word:'x'] ; command[command_name[word:'done']]]",
    ),
)

# The trees of these snippets themselves, all wrong for bash: why the grammar is shown a skeleton.
QUIRKS = (
    Probe(
        "a redirect wraps the whole list",
        "cd a && x > f",
        "program[redirected_statement[list[command[command_name[word:'cd'] word:'a'] && X] "
        "file_redirect[> word:'f']]]",
    ),
    Probe(
        "a list becomes a pipeline's first stage",
        "cd a && x 2>&1 | x",
        "program[pipeline[redirected_statement[list[command[command_name[word:'cd'] word:'a'] && X] "
        "file_redirect[file_descriptor:'2' >& number:'1']] | X]]",
    ),
    Probe(
        "a long pipeline takes in the list after it",
        "x | x | x && cd a",
        "program[pipeline[X | list[pipeline[X | X] && command[command_name[word:'cd'] word:'a']]]]",
    ),
    Probe(
        "negation covers only the first stage",
        "! cd a | x",
        "program[pipeline[negated_command[! command[command_name[word:'cd'] word:'a']] | X]]",
    ),
    Probe(
        "commands after a heredoc become its children",
        "cat <<EOF && cd a\nhi\nEOF",
        "program[redirected_statement[command[command_name[word:'cat']] heredoc_redirect[<< "
        "heredoc_start:'EOF' && command[command_name[word:'cd'] word:'a'] heredoc_body:'hi\\n' "
        "heredoc_end:'EOF']]]",
    ),
    Probe(
        "an indented delimiter ends a heredoc",
        "cat <<'EOF'\n  EOF\ncd a\nEOF",
        "program[redirected_statement[command[command_name[word:'cat']] heredoc_redirect[<< "
        "heredoc_start:\"'EOF'\" heredoc_body:'' heredoc_end:'EOF']] command[command_name[word:'cd'] "
        "word:'a'] command[command_name[word:'EOF']]]",
    ),
    Probe(
        "an indented substitution in a heredoc gets no node",
        "cat <<EOF\n  $(x)\nEOF",
        "program[redirected_statement[command[command_name[word:'cat']] heredoc_redirect[<< "
        "heredoc_start:'EOF' heredoc_body:'$(x)\\n' heredoc_end:'EOF']]]",
    ),
    Probe(
        "two heredocs on a line are an error",
        "cat <<A <<B\na\nA\nb\nB",
        "program[redirected_statement[command[command_name[word:'cat']] heredoc_redirect[<< "
        "heredoc_start:'A' ERROR[<] file_redirect[< word:'B'] heredoc_body:'a\\n' heredoc_end:'A']] "
        "command[command_name[word:'b']] command[command_name[word:'B']]]",
    ),
    Probe(
        "time is read as a command",
        "time { cd a; }",
        "program[command[command_name[word:'time'] word:'{' word:'cd' word:'a'] ; "
        "command[command_name[word:'}']]]",
    ),
    Probe(
        "coproc is read as a command",
        "coproc cd a",
        "program[command[command_name[word:'coproc'] word:'cd' word:'a']]",
    ),
    Probe(
        "a newline after a pipeline is swallowed",
        "x | x | x\ncd a && x",
        "program[pipeline[X | list[pipeline[X | command[command_name[word:'x'] word:'cd' word:'a']] && X]]]",
    ),
    Probe(
        "a newline after assignments is swallowed",
        "a=1 b=2\ncd a",
        "program[command[variable_assignment[variable_name:'a' = number:'1'] "
        "variable_assignment[variable_name:'b' = number:'2'] command_name[word:'cd'] word:'a']]",
    ),
    Probe(
        "a newline between tests is swallowed",
        "[ a == b ]\nx >f\n[ a ]",
        "program[test_command[[ redirected_statement[command[command_name[word:'a'] == regex:'b' "
        "word:']' word:'x'] file_redirect[> word:'f' word:'[' word:'a']] ]]]",
    ),
    Probe(
        "arguments are filed as destinations",
        "x > f a",
        "program[redirected_statement[X file_redirect[> word:'f' word:'a']]]",
    ),
    Probe(
        "a lone dash is lost",
        "cd - 2>/dev/null",
        "program[redirected_statement[command[command_name[word:'cd']] "
        "file_redirect[file_descriptor:'2' > word:'/dev/null']]]",
    ),
    Probe(
        "a descriptor is read as an argument",
        "x 0<f",
        "program[redirected_statement[command[command_name[word:'x'] number:'0'] file_redirect[< word:'f']]]",
    ),
    Probe(
        "a word with two variables is split",
        "x $u/$v/y",
        "program[command[command_name[word:'x'] concatenation[simple_expansion[$ variable_name:'u'] "
        "word:'/' $] word:'v/y']]",
    ),
    Probe(
        "a line continuation splits a word",
        "x .\\\n./y",
        "program[command[command_name[word:'x'] word:'.' word:'./y']]",
    ),
    Probe(
        "an escaped blank lets a comment begin",
        "x \\ #; cd a",
        "program[X comment:'#; cd a']",
    ),
    Probe(
        "an escaped backslash doesn't end an ANSI-C string",
        "x $'a\\\\'; cd a; x \\'",
        "program[command[command_name[word:'x'] ansi_c_string:\"$'a\\\\\\\\'; cd a; x \\\\'\"]]",
    ),
    Probe(
        "a redirect in a test is read as a comparison",
        "[ a > f ]",
        "program[test_command[[ binary_expression[word:'a' > word:'f'] ]]]",
    ),
    Probe(
        "backticks in a default get no node",
        "x ${u:-`x`}",
        "program[command[command_name[word:'x'] expansion[${ variable_name:'u' :- word:'`x`' }]]]",
    ),
    Probe(
        "neighbouring backticks are joined",
        "x `cd a` `x`",
        "program[command[command_name[word:'x'] command_substitution[` "
        "command[command_name[word:'cd'] concatenation[word:'a' ` ` word:'x']] `]]]",
    ),
    Probe(
        "a read-write redirect is an error",
        "x 3<>f",
        "program[redirected_statement[X file_redirect[file_descriptor:'3' < ERROR[>] word:'f']]]",
    ),
    Probe(
        "nested subshells are read as arithmetic",
        "((cd a) && x)",
        "program[ERROR[(( binary_expression[variable_name:'cd' ERROR[variable_name:'a' )] && "
        "variable_name:'x'] )]]",
    ),
    Probe(
        "an empty group is accepted",
        "{ }",
        "program[compound_statement[{ }]]",
    ),
    Probe(
        "a stray keyword is accepted",
        "fi",
        "program[command[command_name[word:'fi']]]",
    ),
)
