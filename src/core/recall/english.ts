import { wordSet } from './languages';

/** Forms that no stemmer ties to their word. A question says "did she buy", and the story said "bought". */
const PAST_TENSES = `arise:arose,arisen awake:awoke bear:bore,borne beat:beaten become:became begin:began,begun bend:bent
  bind:bound bite:bitten bleed:bled blow:blew,blown break:broke,broken bring:brought build:built
  burn:burnt buy:bought catch:caught choose:chose,chosen cling:clung come:came creep:crept deal:dealt
  die:died dig:dug draw:drew,drawn dream:dreamt drink:drank,drunk drive:drove,driven dwell:dwelt
  eat:ate,eaten fall:fell,fallen feed:fed feel:felt fight:fought find:found flee:fled fling:flung
  fly:flew,flown forbid:forbade,forbidden forget:forgot,forgotten forgive:forgave,forgiven
  freeze:froze,frozen get:got,gotten give:gave,given go:went,gone grow:grew,grown hang:hung hear:heard
  hide:hid,hidden hold:held keep:kept kneel:knelt know:knew,known lay:laid lead:led leap:leapt
  learn:learnt leave:left lend:lent light:lit lose:lost make:made mean:meant meet:met pay:paid
  ride:rode,ridden ring:rang,rung run:ran say:said see:saw,seen seek:sought sell:sold send:sent
  shake:shook,shaken shine:shone shoot:shot show:shown sing:sang,sung sink:sank,sunk sit:sat
  slay:slew,slain sleep:slept slide:slid speak:spoke,spoken spend:spent spin:spun spring:sprang,sprung
  stand:stood steal:stole,stolen stick:stuck sting:stung strike:struck swear:swore,sworn sweep:swept
  swim:swam,swum swing:swung take:took,taken teach:taught tear:tore,torn tell:told think:thought
  throw:threw,thrown try:tried understand:understood wake:woke,woken wear:wore,worn weave:wove,woven
  weep:wept win:won write:wrote,written`;
const OTHER_FORMS = `child:children foot:feet goose:geese knife:knives man:men mouse:mice thief:thieves tooth:teeth
  wife:wives wolf:wolves woman:women die:dying,death,dead fly:flies go:goes try:tries mother:mom,mum,mama
  father:dad,papa grandmother:grandma,granny grandfather:grandpa child:kid,kids
  favorite:favourite,fave,fav color:colour photo:picture,pictures,pic,pics,photograph`;

const formsIn = (list: string): [string, string][] =>
  [...wordSet(list)].flatMap((entry) => {
    const [base = '', ...forms] = entry.split(/[:,]/);
    return forms.map((form): [string, string] => [form, base]);
  });

export const BASE_FORMS: ReadonlyMap<string, string> = new Map(formsIn(`${PAST_TENSES} ${OTHER_FORMS}`));

/** Words that place an event in time, which is what a question with "when" is after. */
export const TIME_WORDS =
  /\b(?:yesterday|ago|tomorrow|tonight|recently|(?:last|next|this|past) (?:night|week|weekend|month|year|summer|winter|spring|autumn|fall)|(?:mon|tues|wednes|thurs|fri|satur|sun)day|other day|(?:years|months|weeks))\b/i;

export const ASKS_WHEN = /\b(?:when (?:did|was|is|were|will|does)|how long|(?:what|which) (?:year|month|day|date))\b/i;

export const FIRST_PERSON = /\b(?:I|[Mm]y|[Ww]e|[Oo]ur|me)\b/;
