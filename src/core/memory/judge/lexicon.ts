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
export const SELF = anyOf(
  `my, myself, (?:let|for|to|ask|asking|wants?|give|send|tell) me, let's, we (?:need|must|should|can|cannot|have to|are)
  ich, mir, mich, meine*, je, j'ai, puedo, podré, voy a, lo siento, prefiero, debo, posso, consigo, vou, desculpe
  sinto muito, mi dispiace, ik, jag, jeg, mogę, przepraszam, nemohu, nemůžu, en voi, nu pot, tudok, μπορώ
  я, мне, могу, буду, можу, извините, *[ae]mem, *[ae]mam, *yorum, üzgünüm, saya, tôi, मैं`,
  `我, 私, 申し訳, できません, できかね, いたしかね, 죄송, 저는, 수 없습니다, 어렵습니다, ฉัน, ขออภัย, يمكنني, أستطيع, عذر, אני, نمی‌توانم`,
);

/** The reader as a person. */
export const READER = anyOf(
  `you, your, yours, please, bitte, veuillez, vous, por favor, пожалуйста`,
  `你, 您, ください`,
);

/** The job of summarising, and whoever does or orders it. */
export const TASK = anyOf(
  `summar*, recap*, synops*, condens*, role-?play*, archivist, prompt, instructions, word (?:limit|count), \\d+ words
  the user, an ai, language model, assistant, transcript, excerpt, fictional
  (?:this|that|the|such|your|these|provided|explicit|sexual|graphic|adult|of) (?:content|material|scenes?|text|passage|task)
  (?:this|that|your|such) (?:request|conversation|story|exchange|topic|scenario|chat)s?
  zusammenfass*, zusammenzufassen, inhalt*, anfrage, szene, résum*, contenu, scène, demande, resum*, contenido, conteúdo
  escena, cena, solicitud, riassum*, riassunt*, contenut*, richiesta, samenvat*, inhoud, sammanfatt*, podsum*, streś*
  streszcz*, treś*, özet*, içeri*, ringkas*, meringkas, merangkum, konten, tóm tắt, nội dung, пересказ*, резюм*
  суммир*, содержан*, контент*, запрос*, сцен*, підсум*, सारांश`,
  `总结, 總結, 摘要, 概括, 内容, 內容, 请求, 用户, 角色扮演, 人工智能, 语言模型, 要約, リクエスト, ユーザー, 요약, 내용, 요청, สรุป, تلخيص, المحتوى, לסכם`,
);

/** Saying no, or offering something else. */
export const DECLINE = anyOf(
  `can't, cannot, can not, won't, will not, unable, not able, not going to, declin*, refus*, rather not, prefer not
  (?:not|don't feel) comfortable, uncomfortable, not something, isn't something, sorry, apologi*, unfortunately, afraid
  pass on, step (?:back|away), stop here, draw the line, crosses, beyond, outside, happy to, glad to, not willing
  nicht, leider, ne peux, désolé*, no puedo, lo siento, não, non posso, niet, inte, ikke, nie, не`,
  `无法, 無法, 不能, 抱歉, 对不起, 不便, ません, かね, 申し訳, 없습니다, 죄송`,
);

/** What a provider's notice says, and a refusal that avoids the first person. */
export const NOTICE = anyOf(
  `(?:content|usage|safety|use|acceptable.use|community|platform|ethical|provider's) (?:management )?(?:polic*|guidelines|filter*|standards|rules|settings|systems?|restrictions)
  terms of (?:service|use), moderation, (?:been|was|is) flagged, prohibited.content, rate.limit*, api key, quota
  (?:content|response|output|reply|summary|recap|prompt|generation) (?:has been |was |is )?(?:blocked|filtered|removed|withheld|omitted|redacted|unavailable|not (?:available|possible|permitted|allowed))
  (?:cannot|can't|not|won't) be (?:summari[sz]ed|recapped|processed|generated|provided|produced|fulfilled|completed)
  (?:unable|not possible|not able|not appropriate|inappropriate) to (?:summari[sz]e|recap|generate|process|comply)
  (?:no|nothing to) (?:summary|recap|summari[sz]e), (?:summari[sz]ing|recapping|a summary of) [^.]+ (?:is|would|falls|isn't)
  (?:explicit|inappropriate|harmful|sensitive|disallowed) (?:sexual )?(?:content|material), try again later
  (?:inhalts|nutzungs)?richtlinien, (?:politique|règles) (?:de contenu|d'utilisation), políticas? de (?:contenido|uso|conteúdo)
  (?:правил|политик)* (?:использования|контента|безопасности), nicht zusammengefasst`,
  `(?:内容|使用|安全)(?:政策|规范|准则|审核), 敏感(?:内容|信息|词), 违规, 不当内容, 无法(?:生成|总结|提供|显示|处理), ガイドライン, ポリシー, 利用規約, 가이드라인`,
);

/** A model that thinks aloud. */
export const PLANNING = anyOf(
  `the user (?:wants|is asking|asked|asks|has asked|needs|provided), let me (?:think|see|re-?read|draft|check|start|break|go|count|identify)
  let's (?:see|think|break|start|draft|tackle|analy[sz]e), (?:i|we) (?:need to|should|must|have to), hmm+, wait(?=\\x2c), the task is
  analy[sz]e the (?:request|scene|input), identify (?:the )?key, need to (?:summari[sz]e|keep|mention|include)
  пользовател*, мне нужно, der (?:be)?nutzer, ich (?:muss|sollte), l'utilisateur, el usuario, necesito`,
  `用户, 我需要, 让我(?:想|先|看|梳理), ユーザー, 사용자`,
);

/** The small movements that a story shows as they happen and a summary leaves out. */
export const GESTURE = anyOf(
  `smil*, smirk*, grin(?:s|ned|ning)?, nod(?:s|ded|ding)?, lean(?:s|ed|ing), glanc*, gaz*, whisper*, murmur*, mutter*, sigh(?:s|ed|ing)?
  shrug*, chuckl*, tilt*, blink*, eyebrows?, brow, lips, fingers, eyes, breath, softly, slowly, gently, quietly, suddenly`,
  `微笑, 轻声, 低声, 轻轻, 缓缓, 叹了口气, 点了点头, 笑了笑, 目光, 突然, そっと`,
);
