/** Words are hints only: they settle cases that structure leaves open, and a block needs none of them. */

function wordList(spaced: string, unspaced: string): RegExp {
  const words = spaced.trim().split(/\s+/).join('|');
  return new RegExp(`(?<!\\p{L})(?:${words})s?(?!\\p{L})|${unspaced.trim().split(/\s+/).join('|')}`, 'iu');
}

const PANEL = wordList(
  `status stat state tracker hud info infobox infoboard statusblock statusbar panel dashboard inventory sheet summary
  quest objective variable estado état statut statistiques zustand stato inventario inventaire inventar статус
  состояние инвентарь`,
  '状态 狀態 状態 面板 属性 背包 ステータス 所持品 상태',
);

const FIELD = wordList(
  `time date day season weather location place mood emotion feeling thought outfit clothing clothes attire wearing
  appearance position pose action activity goal plan intent condition health hp mp xp mana stamina energy gold money
  level affection trust relationship arousal item present temperature hunger effect
  hora fecha lugar ubicación clima ánimo humor salud ropa pensamiento objetivo local heure lieu météo humeur santé
  tenue pensée objectif zeit uhrzeit datum ort wetter stimmung kleidung gedanke gedanken ziel luogo umore время дата
  место локация погода настроение здоровье одежда мысли цель`,
  `时间 時間 時刻 日期 日付 地点 地點 位置 場所 天气 天気 心情 情绪 気分 好感 服装 衣着 想法 内心 心声 动作 目标 体力 生命
  시간 날짜 장소 위치 날씨 기분 호감 복장 속마음`,
);

const STORY = wordList(
  `chapter act verse stanza canto episode prologue epilogue dear p\\.?s subject narrator narration story narrative
  dialogue poem lyrics letter says said capítulo chapitre kapitel capitolo глава asunto objet betreff`,
  '第.{1,5}[章幕话話回] 正文 旁白',
);

const ADDRESS = /^(?:from|to|cc|re|part|book|content|de|para|à|von|an|от|кому|q|a|发件人|收件人)(?: [\dIVX]+)?$/iu;

const PERSON = wordList(
  `i you we me my your our u ur im lol ok okay yes yeah yo tú te je tu nous vous ich du wir я ты мы вы eu você`,
  '我 你 吗 吧 呢 私 僕 俺 です ます',
);

const CODE = /^(?:```|~~~)(?:py|python|js|javascript|ts|typescript|c|cpp|csharp|java|go|rust|lua|sh|bash|sql)$/i;

const REASONING = wordList('think thinking reasoning scratchpad cot', '思考 思维链 推理');
const MUSING = wordList('thought analysis plan planning reflection', '分析');

/** Puts spaces into `StatusBlock` and `status_block`. */
const spaced = (name: string): string => name.replace(/(\p{Ll})(\p{Lu})|_/gu, '$1 $2');

/** Whether the text is what cards call a whole block. */
export const namesPanel = (text: string): boolean => PANEL.test(spaced(text));
/** Whether the text is what cards call a block or one of its fields. */
export const namesState = (text: string): boolean => FIELD.test(spaced(text)) || namesPanel(text);
/** Whether the text heads a chapter, a letter or another part of the story. */
export const namesStory = (text: string): boolean => STORY.test(spaced(text)) || ADDRESS.test(text);
/** Whether the line opens a fence of program code, whose assignments are not fields. */
export const opensCode = (line: string): boolean => CODE.test(line);
export const namesReasoning = (text: string): boolean => REASONING.test(spaced(text));
/** Whether the text may name the model's reasoning, but may as well name a character's. */
export const namesMusing = (text: string): boolean => MUSING.test(spaced(text));
/** Whether someone speaks in the first or second person. */
export const soundsSpoken = (text: string): boolean => PERSON.test(text);
