const GRAMMAR_BY_LANGUAGE = {
  english: `a about above across after again against all almost along already also although always am among an and
    another any anything are around as at back be because become been before being below best better between
    both but by can cannot could did do does doing don done down during each either else enough even ever
    every few first for from further get gets give given go going good great had has have having he her here
    him his how however i if in including into is it its just keep know last less let like likely ll look
    made make makes making many may me might more most much must my need needs never new next no not now of
    off often on once one only or other others our out over own per please put rather re really right same
    see several shall she should since so some something still such sure take than thank thanks that the
    their them then there therefore these they thing things think this those though three through thus to
    too two under until up upon us use used uses using various ve very want was way ways we well were what
    when where whether which while who whom whose why will with within without would yes yet you your hi`,
  german: `aber alle allem allen aller alles als also am an andere anderen auch auf aus bei beim bereits bin bis
    bitte da dabei daher damit dann darauf das dass dazu dein deine dem den denn der deren des dich die dies
    diese diesem diesen dieser dieses dir doch drei du durch ein eine einem einen einer eines einige er
    erste ersten es etwa etwas für gegen gibt gut habe haben hat hatte hier ich ihm ihn ihnen ihr ihre ihrem
    ihren ihrer im immer in indem ins ist jede jedem jeden jeder jedes jedoch kann kannst kein keine können
    könnte könnten machen man mehr mein meine meinen meiner mich mir mit muss müssen nach neue neuen nicht
    noch nun nur ob oder ohne schon sehr sein seine seinen seiner sich sie sind so soll sollte sollten sowie
    sowohl um und uns unser unsere unter viel viele vom von vor war waren warum was weil welche welcher
    welches wenn wer werden wie wieder wir wird wo wurde wurden während würde würden zu zum zur zwei
    zwischen über`,
  french: `afin ai ainsi alors après au aucun aussi autre autres aux avait avant avec avez avoir avons bien car ce
    cela celle celui cependant certains ces cet cette ceux chaque chez comme comment dans de depuis des deux
    doit donc dont du elle elles en encore entre est et eux faire fait il ils je jusqu la le les leur leurs
    lors lorsque lui ma mais me mes moi moins mon même ne non nos notre nous on ont ou où par parce pas
    pendant peu peut peuvent plus plusieurs pour pourquoi pourrait pouvez pouvons qu quand que quel quelle
    quelles quelques quels qui sa sans se selon sera ses si soit son sont sous suis sur tant te tous tout
    toute toutes trois très tu un une vers veuillez voici vos votre vous à ça également étaient était étant
    été êtes être`,
  spanish: `al algo como con cual cuando cómo del desde donde el ella ellos entre era es esa ese eso esta estas este
    esto estos está están favor fue ha hacer han hasta hay las lo los mi muy más nos para pero por porque
    puede pueden qué ser sin sobre su sus también tiene todo todos una uno unos usted ya yo`,
  russian: `без более больше будет будут бы был была были было быть вам вас ваш ваша ваше вашего вашей ваши ведь во
    вот все всегда всего всех вы где да даже два двух для до должен должна должны его ее если есть еще ещё
    её же за затем здесь из или им их каждого каждый как какие каким какой когда которая которое которые
    который которых кто ли либо между меня мне много могу могут может можете можно мой мы на над нам нас наш
    не него нет ни них но нужно об один однако он она они оно от очень по под пожалуйста после потому почему
    поэтому при про свои своих свой свою себе себя со так также такие таким такой там тем то того тоже
    только том тот три ты уже чем через что чтобы эта эти этих это этого этой этом этот эту является
    являются`,
  chinese: `一个 一些 一下 一种 以下 以及 可以 可能 能够 需要 应该 我们 你们 他们 它们 自己 这个 这些
    这样 这种 那么 什么 如何 怎么 如果 因为 所以 因此 但是 然后 或者 并且 通过 进行 使用 提供
    包括 例如 根据 对于 关于 其中 其他 所有 每个 没有 不同`,
};

const PHRASING_BY_LANGUAGE = {
  english: `answer based consider create describe different example explain find following help important include
    provide question questions say short specific step steps tell time write additional apologize appreciate
    assist assistance certainly day feel free further glad happy hear hello hesitate hope reach soon sorry
    understand understanding unfortunately welcome wonderful
    agent able request hold moment wait patience proceed unable concerns inconvenience frustration`,
  german: `antwort beispiel beschreibe beschreiben erkläre erklären erstellen finden folgende folgenden frage geben
    helfen schreibe schreiben schritt verschiedene verschiedenen verwenden wichtig zeit`,
  french: `aider créer décrivez différents exemple expliquez important question réponse suivant suivante suivantes
    suivants temps trouver utilisant utiliser écrire écrivez étape`,
  russian: `важно вопрос время использовать используя найти напишите например несколько образом объясните опишите
    ответ помочь пример различных следующие следующий`,
  chinese: `重要 问题 回答 答案 描述 解释 帮助 时间 两个`,
  japanese: `以下 場合 必要 可能 使用 説明 質問 問題 提供 作成 方法 重要 時間 自分`,
};

function wordsIn(lists: Record<string, string>): string[] {
  return Object.values(lists).join(" ").split(/\s+/);
}

/** The grammar words of each language that is written in Latin letters. */
export const LATIN_GRAMMARS: ReadonlySet<string>[] = (["english", "german", "french", "spanish"] as const).map(
  (language) => new Set(GRAMMAR_BY_LANGUAGE[language].split(/\s+/)),
);

export const GRAMMAR: ReadonlySet<string> = new Set(wordsIn(GRAMMAR_BY_LANGUAGE));

/** Grammar, courtesy and the words in which any request or reply is phrased. They say nothing of a topic. */
export const COMMON_WORDS: ReadonlySet<string> = new Set([...GRAMMAR, ...wordsIn(PHRASING_BY_LANGUAGE)]);

/** Chinese particles and pronouns. A pair of characters that holds one is seldom a word. */
export const COMMON_CHARACTERS: ReadonlySet<string> = new Set(
  "的了是在和与或我你您他她它们这那请个吗呢把被也就都而及将一",
);
