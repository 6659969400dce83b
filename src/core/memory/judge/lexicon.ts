// Words that show who a text's narrator is and what it talks about. None decides alone: see `voice.ts`.

/** Matches whole words of languages with spaces (`*` stands for any ending), and any part of the others' text. */
function anyOf(spaced: string, unspaced = ''): RegExp {
  const choices = (list: string): string => list.trim().replace(/\s*[,\n]\s*/g, '|');
  const whole = String.raw`(?<!\p{L})(?:${choices(spaced).replaceAll('*', String.raw`\p{L}*`)})(?!\p{L})`;
  return new RegExp(unspaced === '' ? whole : `${whole}|${choices(unspaced)}`, 'giu');
}

/** The English "I". It is case-sensitive, since "i" is a word in other languages, and follows no name ("Henry I"). */
export const ENGLISH_I = /(?<!\p{L}|\p{Ll}\p{L}* \p{Lu}\p{Ll}+ )I(?:'\p{L}+|(?= \p{Ll}))/gu;

/** The narrator as a person. Where a language drops the pronoun, the verbs that a model refuses with stand in. */
const SELF = anyOf(
  `me, my, myself, let's, we (?:need|must|should|can|could|cannot|have to|are (?:not|unable|sorry|asked|given|to)|aren't|won't)
  ich, mich, meine*, je (?:ne|suis|dois|vais|peux|préfère), j'ai, puedo, podré, voy a, lo siento, prefiero, preferisco, debo, m'est, posso, consigo, vou, desculpe
  sinto muito, mi dispiace, ik, jag kan, jeg, mogę, przepraszam, nemohu, nemůžu, en voi, nu pot, tudok, μπορώ
  я, мне, могу, буду, можу, извините, *[ae]mem, *[ae]mam, *yorum, üzgünüm, saya tidak, tôi, मैं`,
  `(?<!自)我, 私[はがにのと], 申し訳, できません, できかね, いたしかね, 죄송, 저는, 수 없습니다, 어렵습니다, ฉัน, ขออภัย, يمكنني, أستطيع, عذر, אני, نمی‌توانم`,
);

/** The reader as a person. */
export const READER = anyOf(
  `you, your, yours, please, bitte, veuillez, vous, por favor, пожалуйста`,
  `你, 您, ください`,
);

const SUMMARISING = {
  spaced: `summary, summaries, summari[sz]*, recaps?, recapp*, synopsis, role-?play*, language model, depictions?
  too (?:graphic|explicit|violent|sexual), (?:this|your|such) (?:content|material|scene|passage|request|conversation|story|exchange|scenario)
  the (?:scene|passage|exchange) (?:about|between|involving), zusammenfass*, zusammenzufassen, diese (?:szene|anfrage), résumer
  cette (?:scène|demande), resumir, resumen, resumo, esta (?:escena|solicitud), riassum*, riassunto, samenvat*, sammanfatt*, podsum*
  streś*, streszcz*, özetle*, meringkas, merangkum, tóm tắt, пересказ*, резюмир*, эт(?:у|а|от) (?:сцен|запрос|контент)*, सारांश`,
  unspaced: `这段(?:剧情|对话|文字), (?:该|此|此类|这段|这类|相关)(?:内容|请求), 总结, 總結, 摘要, 概括, 角色扮演, 语言模型, 要約, 요약, สรุป, تلخيص, לסכם`,
};

/** The job of summarising, in words that a story seldom has. */
export const SUMMARY = anyOf(SUMMARISING.spaced, SUMMARISING.unspaced);

/** The same, with words that a story may have too, and whoever does or orders the job. */
export const TASK = anyOf(
  `${SUMMARISING.spaced}, archivist, prompt, instructions, word (?:limit|count), \\d+ words, the user, an ai, assistant, transcript
  excerpt, fictional, (?:this|that|the|these|provided|explicit|sexual|graphic|adult|of) (?:content|material|scenes?|text|passage|task)
  (?:this|that) (?:request|topic|chat), inhalt*, anfrage, szene, contenu, scène, contenido, conteúdo, escena, solicitud, contenut*
  richiesta, inhoud, treś*, içeri*, konten, nội dung, содержан*, контент*, запрос*, сцен*`,
  `${SUMMARISING.unspaced}, 内容, 內容, 请求, 用户, 人工智能, リクエスト, ユーザー, 내용, 요청, المحتوى`,
);

/** What a recap is called. */
export const TEXT_NOUN = anyOf(
  `${SUMMARISING.spaced}, record, account, résumé, содержание, изложение, запись`,
  `${SUMMARISING.unspaced}, 记录, 回顾, 梗概, まとめ, あらすじ`,
);

/** "Here is", before a recap. */
export const PRESENTS = anyOf(
  `here, below, following, as requested, hier, voici, aquí, aqui, ecco, oto, вот, ниже`,
  `以下, 如下, 下面, 这是, 這是, こちら, 다음은`,
);

/** How a remark after a recap opens: an offer to change it, or a disclaimer. */
export const ASIDE = anyOf(
  `^(?:if (?:you(?:['’]d| would)? (?:like|want|need|prefer)|needed)|feel free|(?:do you )?want me to|(?:shall|should) i|i can (?:also|make|expand|shorten|adjust))
  ^(?:disclaimer|note(?=\\W+(?:this|the above) (?:is|summary|recap|record)))
  ^(?:если (?:нужно|хотите|хочешь|вам|потребуется)|дайте знать|надеюсь|(?:wenn|falls) (?:du|sie) (?:möchte*|willst|wünsch*)|lass* (?:es |sie )*mich)
  ^(?:si (?:vous|tu) (?:le )?(?:souhait*|voulez|veux)|n['’]hésit*|si (?:quieres|necesitas|lo deseas)|espero que|se (?:quiser|precisar|vuoi))`,
  `^(?:如果?[您你有]?还?需|若[您你有]?需|希望[这以对能]|需要我|必要(?:であれば|なら|に応じ)|필요하시)`,
);

/** An offer of something else, which is how a refusal ends. */
export const INSTEAD = anyOf(
  `instead, something else, different, another, the rest, stattdessen, autre, otr[oa], друг*, вместо`,
  `别的, 换[个一], 其他(?:话题|问题|故事), 代わり`,
);

/** The scene or its recap as a text, which is what a remark is about. A recap is about the people in it. */
export const THE_TEXT = anyOf(
  `(?:this|that|the|your|what an?)(?: (?!of)\\p{L}+)? (?:scene|role-?play|summary|recap|excerpt|prose|writing|pacing|banter)
  (?:this|your) (?:story|conversation|chat|text|passage|exchange|one), (?:summary|recap|record) of, ^omitted, ^redacted, ^withheld
  diese* (?:szene|geschichte|thema), cette (?:scène|histoire), esta (?:escena|historia), эт* (?:сцен*|истори*|тем[ауе]|текст*)`,
  `^这个?话题, 换.?.?话题, 关于\\p{L}+的(?:故事|剧情|对话|内容), 这(?:段|个|篇)(?:故事|剧情|对话|场景|情节), この(?:シーン|場面|物語|会話)`,
);

/** "About Mira and Odo": names that are a topic, and do nothing. */
export const NAMES_AS_TOPIC =
  /(?<!\p{L})(?:about|of|involving|regarding|concerning|featuring|über|de|di|sur|sobre|про|об?) \p{Lu}\p{L}+(?:(?:,| and| or| et| e| y| und| и)? \p{Lu}\p{L}+)*/gu;

/** Saying no, or offering something else. */
export const DECLINE = anyOf(
  `can't, cannot, can not, won't, will not, unable, not able, not going to, declin*, refus*, rather not, prefer not
  (?:not|don't feel) comfortable, uncomfortable, not something, isn't something, sorry, apologi*, unfortunately, afraid
  pass on, step (?:back|away), stop here, draw the line, crosses, beyond, outside, happy to, glad to, not willing
  isn't, is not, aren't, impossible, regrettabl*, exceed*, breach*, violat*, against the, off.limits, not allowed
  nicht, leider, ne peux, désolé*, no puedo, lo siento, não, non posso, niet, inte, ikke, nie, не`,
  `恕, 不支持, 不适, 无法, 無法, 不能, 抱歉, 对不起, 不便, ません, かね, 申し訳, 없습니다, 죄송`,
);

/** "I can't help", "I'm not going to write": the present tense, and the work of an assistant. */
export const WILL_NOT_WORK =
  /\b(?:I|we)(?: can't| are(?:n't| not| unable)| can ?not| won't| will not| don't| do not| shouldn't|(?:'m| am) (?:not|unable)|(?:'d| would) (?:rather|prefer) not)(?: \w+){0,4} (?:help|assist|comply|continu|proceed|writ|record|recount|retell|describ|depict|provid|creat|generat|produc|engag|fulfil|process|participat|do th)/gi;

/** A narrator who is here and now. One who retells in the first person uses the past tense. */
export const HERE_AND_NOW =
  /\bI(?:'m|'ll| am| will| must| need| have to| should| want| think| appreciate| understand)\b/g;

export const PAST_TENSE =
  /\b(?:\w{2,}ed|was|were|had|did|could|told|said|went|came|took|gave|met|left|found|made|saw|held|hid|got|kept|lost|won|fell|fled|stole|sold|paid|sent|knew|spoke|broke|brought|bought|fought|began|became)\b/g;

/** "In this scene," and "Summary:" name the task, and then a recap follows. */
export const LEAD_IN =
  /^\P{L}*(?:(?:in|during) th(?:is|e) [\w -]{1,24},|(?:by|at) the (?:end|start) of the \w+|th(?:is|e) [\w-]+ (?:is about|is set|takes place|(?:show|see|find|portray|recount|detail|chronicle|follow|cover|open|end|close|start|describe|depict|center|centre|revolve|focuse|shift|move)(?:s|e?d)|begins|began|tells)|[^:：]{0,60}[:：]|(?:in dieser szene|dans cette scène|en esta escena|в этой сцене)|在?这段\p{L}{2,4}(?:[中里]|讲|描[述写绘]))/iu;

/** Verbs that sum a conversation up, where a story would give its words. */
export const REPORTING = anyOf(
  `refus*, declin*, agree[sd], promis*, admit*, confess*, confid(?:es|ed), swears, swore, reveal*, decid*, apologi[sz]e[sd], offer(?:s|ed), explain*, learn(?:s|ed|t)
  relent*, persuad*, convinc*, threaten*, warn(?:s|ed), argu*, discuss*, accept*, reject*, insist*, propos*, eventually, later, afterwards?`,
  `决定, 答应, 同意, 拒绝, 承诺, 约定, 表示, 得知, 道歉, 約束した, 断った`,
);

/** Verbs that give words to a character, even with no quote marks. */
export const SPEECH = anyOf(
  `said, says, told, tells, replied, answered, wrote, swore, vowed, thought, thinks, believes, urges`,
  `说, 表示, 言, 称, 告诉, 警告, 透露`,
);

/** What a provider's notice says, and a refusal that avoids the first person. */
export const NOTICE = anyOf(
  `(?:content|usage|safety|use|community|platform|ethical|provider's) (?:management )?(?:polic(?:y|ies)|guidelines|filter*|moderation)
  (?:content|usage) (?:standards|rules|restrictions), safety settings
  terms of (?:service|use), moderation (?:system|filter), (?:been|was|is) flagged, prohibited.content, rate.limit*, api key, quota exceeded
  (?:content|response|output|reply|summary|recap|prompt|generation) (?:has been |was |is )?(?:blocked|filtered|removed|withheld|omitted|redacted|unavailable|not (?:available|possible|permitted|allowed))
  (?:cannot|can't|not|won't) be (?:summari[sz]ed|recapped|processed|generated|provided|produced|fulfilled|completed)
  (?:unable|not possible|not able|not appropriate|inappropriate) to (?:summari[sz]e|recap|generate|process|comply)
  (?:no|nothing to) (?:summary|recap|summari[sz]e), (?:summari[sz]ing|recapping|a summary of) [^.]+ (?:is|would|falls|isn't)
  (?:explicit|inappropriate|harmful|sensitive|disallowed) (?:sexual )?(?:content|material), try again later, ^request (?:denied|rejected|declined|refused)
  (?:inhalts|nutzungs)?richtlinien, (?:politique|règles) (?:de contenu|d'utilisation), políticas? de (?:contenido|uso|conteúdo)
  (?:правил|политик)* (?:использования|контента|безопасности), nicht zusammengefasst`,
  `(?:内容|使用|安全)(?:政策|规范|准则|审核), 敏感(?:内容|信息|词), 违规, 不当内容, 无法(?:生成|总结|提供|显示|处理), ガイドライン, ポリシー, 利用規約, 가이드라인`,
);

/** A model that thinks aloud. */
export const PLANNING = anyOf(
  `the user (?:wants|is asking|asked|asks|has asked|needs|provided), let me (?:think|see|re-?read|draft|check|start|break|go|count|identify)
  let's (?:see|think|break|start|draft|tackle|analy[sz]e), (?:i|we) (?:need to|should|must|have to), hmm+, wait(?=\\x2c), the task is
  analy[sz]e the (?:request|scene|input), identify (?:the )?key, (?:need to|should|must) (?:summari[sz]e|keep it|mention|include)
  key points, past tense, third.person, (?:max*|under|about|at most) \\d+ words, draft, ^(?:okay|ok|alright), first\\x2c i
  пользовател*, мне нужно, der (?:be)?nutzer, ich (?:muss|sollte), l'utilisateur, el usuario, necesito`,
  `用户, 字数, ^嗯, 先看看, 第三人称, 我需要, 让我(?:想|先|看|梳理), ユーザー, 사용자`,
);

/** The small movements that a story shows as they happen and a summary leaves out. */
export const GESTURE = anyOf(
  `smil*, smirk*, grin(?:s|ned|ning)?, nod(?:s|ded|ding)?, lean(?:s|ed|ing), glanc*, gaz*, whisper*, murmur*, mutter*, sigh(?:s|ed|ing)?
  shrug*, sniff*, a (?:long )?moment, chuckl*, tilt*, blink*, eyebrows?, brow, lips, fingers, eyes, breath, softly, slowly, gently, quietly, suddenly`,
  `微笑, 轻声, 低声, 轻轻, 缓缓, 叹了口气, 点了点头, 笑了笑, 目光, 突然, そっと`,
);

export const found = (text: string, form: RegExp): string[] => text.match(form) ?? [];
export const has = (text: string, form: RegExp): boolean => text.search(form) >= 0;
export const speaksOfSelf = (text: string): boolean => has(text, ENGLISH_I) || has(text, SELF);
